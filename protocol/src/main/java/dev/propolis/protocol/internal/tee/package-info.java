/** How a TEE tells the authorization server which device, builds and keys it has. */
@NullMarked
package dev.propolis.protocol.internal.tee;

import org.jspecify.annotations.NullMarked;
