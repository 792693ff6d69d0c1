/** One connection to the broker: its TLS, and the proof of possession. */
@NullMarked
package dev.propolis.client.internal.transport;

import org.jspecify.annotations.NullMarked;
