/**
 * A message's way in: {@code InboundQueue}, {@code Inbox}, {@code Inspector}, {@code ReplayGuard},
 * the handlers, and {@code Acknowledgements}.
 */
@NullMarked
package dev.propolis.client.internal.incoming;

import org.jspecify.annotations.NullMarked;
