/**
 * A message's way out: it waits in the {@code Outbox}, and the {@code Composer} protects it as it
 * leaves.
 */
@NullMarked
package dev.propolis.client.internal.outgoing;

import org.jspecify.annotations.NullMarked;
