/** Tells brokers of changes as they happen. */
@NullMarked
package dev.propolis.as.internal.feed;

import org.jspecify.annotations.NullMarked;
