/**
 * A message's way in: {@code Inbox}, {@code InboundQueue}, {@code Inspector}, {@code ReplayGuard},
 * {@code Handlers}, and {@code Acknowledgements}.
 */
@NullMarked
package dev.propolis.client.internal.incoming;

import org.jspecify.annotations.NullMarked;
