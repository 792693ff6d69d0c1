/** The stream TA's calls, as in {@code ta/include/stream_ta.h}. Nothing here schedules. */
@NullMarked
package dev.propolis.engine.internal.ta;

import org.jspecify.annotations.NullMarked;
