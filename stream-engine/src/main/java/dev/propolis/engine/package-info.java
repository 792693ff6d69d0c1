/**
 * The control plane of stream analytics. It is trusted for nothing, and sees no event.
 *
 * <p>Behind {@link QueryEngine}, a {@code Run} schedules a query's steps over its {@code Worker}s,
 * each of which has one instance of the stream TA.
 */
@NullMarked
package dev.propolis.engine;

import org.jspecify.annotations.NullMarked;
