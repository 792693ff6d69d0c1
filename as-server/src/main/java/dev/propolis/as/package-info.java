/** The authorization server's entry point. */
@NullMarked
package dev.propolis.as;

import org.jspecify.annotations.NullMarked;
