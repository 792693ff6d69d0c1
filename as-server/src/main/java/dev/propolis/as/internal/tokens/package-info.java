/** The token endpoint (RFC 9200 section 5.8, RFC 9431 section 2.1). */
@NullMarked
package dev.propolis.as.internal.tokens;

import org.jspecify.annotations.NullMarked;
