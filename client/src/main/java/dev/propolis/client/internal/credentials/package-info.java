/** The token, the grant and the server's time: what they are, and keeping them fresh. */
@NullMarked
package dev.propolis.client.internal.credentials;

import org.jspecify.annotations.NullMarked;
