/** The messages of end-to-end topics (MQTLS). docs/reference/e2e-formats.md specifies them. */
@NullMarked
package dev.propolis.protocol.internal.e2e;

import org.jspecify.annotations.NullMarked;
