/** {@code init} and {@code doctor}. */
@NullMarked
package dev.propolis.cli.internal.install;

import org.jspecify.annotations.NullMarked;
