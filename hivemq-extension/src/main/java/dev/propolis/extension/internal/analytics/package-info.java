/** Runs the queries that the AS has deployed on this broker, in the stream TA. */
@NullMarked
package dev.propolis.extension.internal.analytics;

import org.jspecify.annotations.NullMarked;
