/** How a device knows the authorization server before it tells that a secret. */
@NullMarked
package dev.propolis.protocol.internal.discovery;

import org.jspecify.annotations.NullMarked;
