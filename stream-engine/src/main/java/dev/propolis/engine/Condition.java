package dev.propolis.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * How a run's sources are doing, for the operator. The results say the same with proof.
 *
 * @param live whether some source has been at the present
 * @param silent the principals that have sent nothing for as long as a window waits
 * @param bad by principal, why its latest bad message did not count
 */
public record Condition(boolean live, List<String> silent, Map<String, String> bad) {
  private static final int MAX_NAMED = 3;

  /** Returns a few of the sources and causes, or nothing if all is well. */
  public Optional<String> describe() {
    List<String> clauses = new ArrayList<>();
    if (!silent.isEmpty()) {
      clauses.add(
          "silent: "
              + String.join(", ", silent.stream().limit(MAX_NAMED).toList())
              + more(silent.size()));
    }
    if (!bad.isEmpty()) {
      clauses.add(
          new TreeMap<>(bad)
              .entrySet().stream()
                  .limit(MAX_NAMED)
                  .map(each -> "a message from " + each.getKey() + " is bad: " + each.getValue())
                  .collect(Collectors.joining("; ", "", more(bad.size()))));
    }
    return clauses.isEmpty() ? Optional.empty() : Optional.of(String.join("; ", clauses));
  }

  private static String more(int count) {
    return count > MAX_NAMED ? " and " + (count - MAX_NAMED) + " more" : "";
  }
}
