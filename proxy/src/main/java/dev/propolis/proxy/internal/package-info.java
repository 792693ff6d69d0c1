/**
 * The proxy: {@code listener} accepts a stock client, and {@code device} makes it one session at
 * the broker.
 */
@NullMarked
package dev.propolis.proxy.internal;

import org.jspecify.annotations.NullMarked;
