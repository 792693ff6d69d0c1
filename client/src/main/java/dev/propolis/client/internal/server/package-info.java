/** Requests to the authorization server, and whom to trust as that. */
@NullMarked
package dev.propolis.client.internal.server;

import org.jspecify.annotations.NullMarked;
