/** End-to-end topics (MQTLS): the handshake on both carriers, and the keys of both roles. */
@NullMarked
package dev.propolis.client.internal.e2e;

import org.jspecify.annotations.NullMarked;
