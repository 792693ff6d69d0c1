/** Limits on how often something may happen. */
@NullMarked
package dev.propolis.protocol.internal.rate;

import org.jspecify.annotations.NullMarked;
