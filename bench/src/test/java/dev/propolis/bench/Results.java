package dev.propolis.bench;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.it.support.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** What {@code scripts/bench} prints, and writes as JSON. */
public final class Results {
  private static final Path FILE = Program.ROOT.resolve("bench/target/results.txt");

  private static final Map<String, Double> LOWEST_RATIOS = new TreeMap<>();
  private static final Map<String, Map<String, Object>> FIGURES = new TreeMap<>();

  private Results() {}

  /** Reports one case of a headline key, whose value is the lowest median ratio among its cases. */
  public static void compare(String key, String name, String unit, Samples ours, Samples theirs)
      throws IOException {
    LOWEST_RATIOS.merge(key, ours.over(theirs).median(), Math::min);
    contrast(key, name, unit, ours, theirs);
  }

  public static void contrast(String key, String name, String unit, Samples ours, Samples theirs)
      throws IOException {
    Samples ratio = ours.over(theirs);
    add("%s, %s: %s; %s against %s %s".formatted(key, name, ratio, ours, theirs, unit));
    save(
        key,
        name,
        Map.of(
            "unit",
            unit,
            "ratio",
            summaryOf(ratio),
            "ours",
            summaryOf(ours),
            "peer",
            summaryOf(theirs)));
  }

  public static void figure(String group, String name, String unit, Samples samples)
      throws IOException {
    add("%s, %s: %s %s".formatted(group, name, samples, unit));
    save(group, name, Map.of("unit", unit, "value", summaryOf(samples)));
  }

  private static Map<String, Object> summaryOf(Samples samples) {
    return Map.of(
        "median",
        samples.median(),
        "min",
        samples.at(0),
        "max",
        samples.at(1),
        "samples",
        samples.values());
  }

  /** Writes all that is known so far, so that a run that fails later loses nothing. */
  private static void save(String group, String name, Map<String, Object> figure)
      throws IOException {
    FIGURES.computeIfAbsent(group, key -> new LinkedHashMap<>()).put(name, figure);
    Map<String, Object> all = new LinkedHashMap<>(LOWEST_RATIOS);
    all.putAll(
        Map.of(
            "version",
            1,
            "quick",
            Plan.QUICK,
            "tee",
            Plan.BACK_END,
            "machine",
            Machine.describe()));
    all.put("figures", FIGURES);
    Files.writeString(
        FILE.resolveSibling("results.json"), JSONObjectUtils.toJSONString(all) + "\n");
  }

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
