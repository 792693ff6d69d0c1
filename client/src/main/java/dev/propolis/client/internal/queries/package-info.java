/** What makes ordinary messages the events of queries: their positions, and heartbeats. */
@NullMarked
package dev.propolis.client.internal.queries;

import org.jspecify.annotations.NullMarked;
