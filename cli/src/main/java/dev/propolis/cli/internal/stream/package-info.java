/** {@code stream}, and how its results are printed. */
@NullMarked
package dev.propolis.cli.internal.stream;

import org.jspecify.annotations.NullMarked;
