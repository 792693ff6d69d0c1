package dev.propolis.bench;

import dev.propolis.it.support.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** What {@code scripts/bench} prints. */
public final class Results {
  private static final Path FILE = Program.ROOT.resolve("bench/target/results.txt");

  private Results() {}

  public static void add(String line) throws IOException {
    Files.writeString(FILE, line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }

  /** Returns the median, the 99th percentile and the maximum, by nearest rank. */
  static String spread(List<Duration> samples) {
    List<Duration> sorted = samples.stream().sorted().toList();
    return String.format(
        Locale.ROOT,
        "median %.0f ms, p99 %.0f ms, max %.0f ms (n = %d)",
        millisAt(sorted, 0.5),
        millisAt(sorted, 0.99),
        millisAt(sorted, 1),
        sorted.size());
  }

  private static double millisAt(List<Duration> sorted, double rank) {
    return sorted.get((int) Math.ceil(rank * sorted.size()) - 1).toNanos() / 1e6;
  }
}
