/** Sealed topics: the host's side of the relay. */
@NullMarked
package dev.propolis.extension.internal.sealed;

import org.jspecify.annotations.NullMarked;
