package dev.propolis.bench;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** One figure's measurements, in the order of their rounds. */
public record Samples(List<Double> values) {
  /** One side's part of a round. It returns its figure, having checked its answers. */
  public interface Side {
    double measure() throws Exception;
  }

  /** Runs each side once to warm up, and then in rounds, each of which another side starts. */
  public static Map<String, Samples> alternate(Map<String, Side> sides) throws Exception {
    List<String> order = new ArrayList<>(sides.keySet());
    Map<String, Samples> samples = new LinkedHashMap<>();
    for (String name : order) {
      sides.get(name).measure();
      samples.put(name, new Samples(new ArrayList<>()));
    }
    for (int round = 0; round < Plan.rounds(); round++) {
      for (String name : order) {
        samples.get(name).values().add(sides.get(name).measure());
      }
      Collections.rotate(order, 1);
    }
    return samples;
  }

  public static Samples of(double value) {
    return new Samples(List.of(value));
  }

  public double median() {
    return at(0.5);
  }

  /** By nearest rank. */
  public double at(double quantile) {
    return values.stream()
        .sorted()
        .toList()
        .get(Math.max(0, (int) Math.ceil(quantile * values.size()) - 1));
  }

  /** Divides round by round, so that what slows a whole round cancels out. */
  public Samples over(Samples other) {
    return new Samples(
        IntStream.range(0, values.size())
            .mapToObj(i -> values.get(i) / other.values.get(i))
            .toList());
  }

  @Override
  public String toString() {
    return values.size() == 1
        ? rounded(median())
        : "%s (%s to %s, n = %d)"
            .formatted(rounded(median()), rounded(at(0)), rounded(at(1)), values.size());
  }

  private static String rounded(double value) {
    return BigDecimal.valueOf(value).round(new MathContext(3)).toPlainString();
  }
}
