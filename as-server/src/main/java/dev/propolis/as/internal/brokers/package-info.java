/** The brokers that tokens are issued for, and their enrolled relays. */
@NullMarked
package dev.propolis.as.internal.brokers;

import org.jspecify.annotations.NullMarked;
