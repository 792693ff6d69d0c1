package dev.propolis.tools.internal.stream;

import dev.propolis.tools.internal.stream.input.Events;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Says every few seconds how far a long pass over events has come. */
final class Progress {
  private static final Duration INTERVAL = Duration.ofSeconds(5);

  private final LongSupplier nanos;
  private final Consumer<String> notices;
  private long saidAt;
  private long read;
  private long used;

  Progress(LongSupplier nanos, Consumer<String> notices) {
    this.nanos = nanos;
    this.notices = notices;
    saidAt = nanos.getAsLong();
  }

  /** For the first pass, which sorts the events. */
  Events reading(Events events) {
    return counting(events, () -> read++, () -> "events read so far: " + read);
  }

  /** For the second, after all have been read. */
  Events running(Events events) {
    return counting(
        events,
        () -> used++,
        () -> "events run so far: " + used + " of " + read + " (" + 100 * used / read + "%)");
  }

  private Events counting(Events events, Runnable count, Supplier<String> notice) {
    return () -> {
      @Nullable Object[] event = events.next();
      if (event != null) {
        count.run();
        if (nanos.getAsLong() - saidAt >= INTERVAL.toNanos()) {
          saidAt = nanos.getAsLong();
          notices.accept(notice.get());
        }
      }
      return event;
    };
  }
}
