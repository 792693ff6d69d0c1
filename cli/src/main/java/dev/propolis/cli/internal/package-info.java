/** What the commands share. */
@NullMarked
package dev.propolis.cli.internal;

import org.jspecify.annotations.NullMarked;
