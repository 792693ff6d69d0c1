/**
 * The proxy's side of a connection to the broker, on which a device keeps its Packet Identifiers.
 */
@NullMarked
package dev.propolis.proxy.internal.broker;

import org.jspecify.annotations.NullMarked;
