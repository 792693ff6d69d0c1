/**
 * One local connection: {@code Device} is its life, {@code Publishes} the way out and {@code
 * Deliveries} the way in.
 */
@NullMarked
package dev.propolis.proxy.internal.device;

import org.jspecify.annotations.NullMarked;
