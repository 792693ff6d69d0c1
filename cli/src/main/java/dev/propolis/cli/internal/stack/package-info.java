/** {@code up} and {@code demo}. */
@NullMarked
package dev.propolis.cli.internal.stack;

import org.jspecify.annotations.NullMarked;
