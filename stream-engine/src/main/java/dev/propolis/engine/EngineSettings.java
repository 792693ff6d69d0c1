package dev.propolis.engine;

import dev.propolis.engine.internal.ta.StreamTa;
import java.time.Duration;

/**
 * How a query is run. None of it changes a result that is complete.
 *
 * @param workers instances of the TA, from 1 to 16
 * @param arenaBytes the secure memory of each, from 64 KiB to 1 GiB
 * @param hints whether the TA is told the order in which its uArrays will be consumed
 * @param patience how long sources that are ahead wait for the others while memory is short, before
 *     windows are given up
 */
public record EngineSettings(int workers, int arenaBytes, boolean hints, Duration patience) {
  public static final EngineSettings DEFAULT =
      new EngineSettings(1, StreamTa.DEFAULT_ARENA_BYTES, true, Duration.ofSeconds(5));

  private static final int MAX_WORKERS = 16;
  private static final int MIN_ARENA_BYTES = 64 << 10;
  private static final int MAX_ARENA_BYTES = 1 << 30;

  public EngineSettings {
    if (workers < 1 || workers > MAX_WORKERS) {
      throw new IllegalArgumentException("a query has 1 to " + MAX_WORKERS + " workers");
    }
    if (arenaBytes < MIN_ARENA_BYTES || arenaBytes > MAX_ARENA_BYTES) {
      throw new IllegalArgumentException("an arena has from 64 KiB to 1 GiB");
    }
  }

  public EngineSettings withWorkers(int count) {
    return new EngineSettings(count, arenaBytes, hints, patience);
  }

  public EngineSettings withArenaBytes(int bytes) {
    return new EngineSettings(workers, bytes, hints, patience);
  }

  public EngineSettings withHints(boolean given) {
    return new EngineSettings(workers, arenaBytes, given, patience);
  }

  public EngineSettings withPatience(Duration wait) {
    return new EngineSettings(workers, arenaBytes, hints, wait);
  }
}
