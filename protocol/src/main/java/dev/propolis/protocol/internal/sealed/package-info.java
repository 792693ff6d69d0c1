/** Hellos, envelopes and the relay's calls. */
@NullMarked
package dev.propolis.protocol.internal.sealed;

import org.jspecify.annotations.NullMarked;
