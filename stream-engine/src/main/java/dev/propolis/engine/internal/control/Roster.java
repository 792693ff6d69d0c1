package dev.propolis.engine.internal.control;

import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.query.internal.manifest.Membership;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The sources of all workers, and how far their watermarks let windows close. */
final class Roster {
  private final Windows windows;
  private final List<TopicFilter> filters;
  private final int workers;
  private final Map<Long, Source> byId = new HashMap<>();
  private volatile Map<String, List<Source>> byPrincipal = Map.of();

  Roster(Windows windows, List<TopicFilter> filters, int workers) {
    this.windows = windows;
    this.filters = filters;
    this.workers = workers;
  }

  /** Any thread may call this, and read what is final in the answer. */
  List<Source> sourcesOf(String principal) {
    return byPrincipal.getOrDefault(principal, List.of());
  }

  @Nullable Source withId(long id) {
    return byId.get(id);
  }

  int size() {
    return byId.size();
  }

  void apply(Membership membership, long next) {
    long from = Math.max(next, membership.from() / windows.hop());
    Set<Long> listed = new HashSet<>();
    for (Membership.Source member : membership.sources()) {
      listed.add((long) member.id());
      byId.computeIfAbsent(
          (long) member.id(),
          id ->
              new Source(
                  id,
                  member.stream(),
                  member.principal(),
                  filters.get(member.stream()),
                  (int) (id % workers),
                  from));
    }
    for (Source source : byId.values()) {
      if (!source.isDropped() && !listed.contains(source.id)) {
        source.until = Math.max(from, source.reach);
      }
    }
    index();
  }

  void forgetBefore(long next) {
    if (byId.values().removeIf(source -> source.isDropped() && source.until <= next)) {
      index();
    }
  }

  /**
   * Returns a window up to which all from {@code next} on may close, or one below {@code next}.
   *
   * @param patient whether to wait for a source whose batches are here, and only not yet ingested
   */
  long closable(long next, boolean patient) {
    long sameMembersTo = windows.last();
    long passedByAny = -1;
    long passedByAll = windows.last();
    long passedByQueued = windows.last();
    for (Source source : byId.values()) {
      long passed = windows.passedBy(source.watermark);
      passedByAny = Math.max(passedByAny, passed);
      if (source.from > next) {
        sameMembersTo = Math.min(sameMembersTo, source.from - 1);
      } else if (source.isDropped()) {
        sameMembersTo = Math.min(sameMembersTo, source.until - 1);
      } else {
        passedByAll = Math.min(passedByAll, passed);
      }
      if (patient && source.from <= next && !source.queue.isEmpty()) {
        passedByQueued = Math.min(passedByQueued, passed);
      }
    }
    long allowed = Math.min(sameMembersTo, passedByAny);
    if (windows.minSources() > 0 && passedByAll < next && allowed >= next) {
      return Math.min(Math.min(allowed, passedByQueued), longPassedByMinimum(next));
    }
    return Math.min(allowed, passedByAll);
  }

  /**
   * The TA would let sources that have ended close every window there is. Here they count only as
   * far as their events go, so that the others are not left out for ever.
   */
  private long longPassedByMinimum(long next) {
    List<Source> members = byId.values().stream().filter(source -> source.from <= next).toList();
    long lastOfEnded =
        members.stream()
            .filter(source -> source.watermark == Windows.END)
            .mapToLong(source -> source.reach - 1)
            .max()
            .orElse(-1);
    long[] passed =
        members.stream()
            .mapToLong(
                source ->
                    source.watermark == Windows.END
                        ? lastOfEnded
                        : windows.longPassedBy(source.watermark))
            .filter(window -> window >= next)
            .toArray();
    if (passed.length < windows.minSources()) {
      return -1;
    }
    Arrays.sort(passed);
    return passed[passed.length - windows.minSources()];
  }

  private void index() {
    byPrincipal = byId.values().stream().collect(Collectors.groupingBy(source -> source.principal));
  }
}
