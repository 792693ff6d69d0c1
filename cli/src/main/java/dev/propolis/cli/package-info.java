/** The entry point of the {@code propolis} command. */
@NullMarked
package dev.propolis.cli;

import org.jspecify.annotations.NullMarked;
