/** The local port: TLS, WebSocket, and the limits that hold before a login. */
@NullMarked
package dev.propolis.proxy.internal.listener;

import org.jspecify.annotations.NullMarked;
