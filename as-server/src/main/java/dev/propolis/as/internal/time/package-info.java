/** Signed time for relays, which cannot trust their host's clock. */
@NullMarked
package dev.propolis.as.internal.time;

import org.jspecify.annotations.NullMarked;
