package dev.propolis.query;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Turns the sources' totals into what is new with each result. The totals pass through a snapshot,
 * so a fault is told once, however a restart shifts it between results.
 */
final class FaultTally {
  /**
   * One source's totals at a close.
   *
   * @param atJoining those at the last close before the replay began
   */
  record Totals(int id, String name, Faults now, Faults atJoining) {}

  private final Map<Integer, Faults> told = new HashMap<>();
  private boolean hasBegun;

  /** Notes a run that counts from nothing. */
  void restart() {
    told.clear();
  }

  /** Notes a result that is not given. What the first one shows as new stays so for the next. */
  void skip(Release release) {
    if (!hasBegun) {
      release.faults().forEach(totals -> told.put(totals.id, totals.atJoining));
      hasBegun = true;
    }
  }

  List<SourceFaults> news(Release release) {
    skip(release);
    List<SourceFaults> news = new ArrayList<>();
    for (Totals totals : release.faults()) {
      Faults before = told.getOrDefault(totals.id, Faults.NONE);
      Faults added = totals.now.beyond(before);
      told.put(totals.id, before.plus(added));
      if (!added.equals(Faults.NONE)) {
        news.add(
            new SourceFaults(
                totals.name,
                added.late(),
                added.future(),
                added.outOfRange(),
                added.unusable(),
                added.rejected()));
      }
    }

    return List.copyOf(news);
  }
}
