package dev.propolis.it.query;

import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A few live histories. {@code -Dseed} chooses the first, and {@code scripts/bench} plays many. */
class LiveHistoriesIT {
  @AutoClose private static LiveHistories histories;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    histories = new LiveHistories(folder);
  }

  static LongStream seeds() {
    return LongStream.range(0, 10).map(i -> Long.getLong("seed", 1) + i);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyWindowEndsAndEachCompleteOneIsDuckDbs(long seed) throws Exception {
    histories.play(seed);
  }
}
