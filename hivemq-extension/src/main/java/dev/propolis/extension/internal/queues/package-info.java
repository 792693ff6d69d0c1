/** Keeps the broker's queues from losing a message, and tells when they have. */
@NullMarked
package dev.propolis.extension.internal.queues;

import org.jspecify.annotations.NullMarked;
