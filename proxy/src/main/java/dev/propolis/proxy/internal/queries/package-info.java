/**
 * What the proxy does for queries: verified results as JSON, and the heartbeats of devices that
 * have left.
 */
@NullMarked
package dev.propolis.proxy.internal.queries;

import org.jspecify.annotations.NullMarked;
