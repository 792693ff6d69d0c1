/** Schedules a query's steps over the instances of the stream TA. */
@NullMarked
package dev.propolis.engine.internal.control;

import org.jspecify.annotations.NullMarked;
