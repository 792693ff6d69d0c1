/** Limits on how often callers may ask. */
@NullMarked
package dev.propolis.as.internal.limits;

import org.jspecify.annotations.NullMarked;
