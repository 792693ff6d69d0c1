/** {@code bridge}. */
@NullMarked
package dev.propolis.cli.internal.bridge;

import org.jspecify.annotations.NullMarked;
