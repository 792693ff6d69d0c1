package dev.propolis.engine;

import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.query.internal.manifest.Membership;
import java.util.Arrays;
import java.util.Collection;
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

  Collection<Source> all() {
    return byId.values();
  }

  /** Returns those that window {@code next} could wait for. */
  List<Source> members(long next) {
    return byId.values().stream()
        .filter(source -> source.from <= next && !source.isDropped())
        .toList();
  }

  void restore(Collection<Source> sources) {
    byId.clear();
    sources.forEach(source -> byId.put(source.id, source));
    index();
  }

  Source newSource(long id, int stream, String principal, long from) {
    return new Source(id, stream, principal, filters.get(stream), (int) (id % workers), from);
  }

  /**
   * Whether all sources have ended, and have nothing to say of the windows from {@code next} on.
   */
  boolean isOverAt(long next) {
    Collection<Source> all = byId.values();
    return next > windows.last()
        || (all.stream()
                .allMatch(source -> (source.ended || source.isDropped()) && source.reach <= next)
            && all.stream()
                .anyMatch(
                    source -> !source.isDropped() && windows.passedBy(source.watermark) < next));
  }

  boolean someHavePassed(long window) {
    return byId.values().stream().anyMatch(source -> windows.passedBy(source.watermark) >= window);
  }

  /** Returns the last window that each dropped source has passed, or is no member of. */
  long passedByDropped() {
    return byId.values().stream()
        .filter(
            source -> source.isDropped() && windows.passedBy(source.watermark) < source.until - 1)
        .mapToLong(source -> windows.passedBy(source.watermark))
        .min()
        .orElse(windows.last());
  }

  /** Returns the last window that has the same members as {@code next}. */
  long sameMembersTo(long next) {
    long last = windows.last();
    for (Source source : byId.values()) {
      last = Math.min(last, (source.from > next ? source.from : source.until) - 1);
    }
    return last;
  }

  void apply(Membership membership, long next) {
    long from = windows.windowing().boundary(membership, next);
    Set<Long> listed = new HashSet<>();
    for (Membership.Source member : membership.sources()) {
      listed.add((long) member.id());
      byId.computeIfAbsent(
          (long) member.id(), id -> newSource(id, member.stream(), member.principal(), from));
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
   * @param mayLeaveOut whether to use a minimum of sources
   */
  long closable(long next, boolean patient, boolean mayLeaveOut) {
    long lastSpokenOf = -1;
    long passedByAny = -1;
    long passedByAll = windows.last();
    long passedByQueued = windows.last();
    for (Source source : byId.values()) {
      long passed = windows.passedBy(source.watermark);
      passedByAny = Math.max(passedByAny, passed);
      lastSpokenOf =
          Math.max(lastSpokenOf, Math.max(source.reach - 1, windows.passedBy(source.progress)));
      if (source.from <= next && !source.isDropped()) {
        passedByAll = Math.min(passedByAll, passed);
      }
      if (patient && source.from <= next && !source.queue.isEmpty()) {
        passedByQueued = Math.min(passedByQueued, passed);
      }
    }
    // The windows that only an end has passed are a result of their own, which has no rows.
    long allowed =
        Math.min(
            sameMembersTo(next),
            next <= lastSpokenOf ? Math.min(lastSpokenOf, passedByAny) : passedByAny);
    if (mayLeaveOut && windows.minSources() > 0 && passedByAll < next && allowed >= next) {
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
            .filter(source -> source.ended)
            .mapToLong(source -> source.reach - 1)
            .max()
            .orElse(-1);
    long[] passed =
        members.stream()
            .mapToLong(
                source ->
                    Math.min(
                        source.ended ? lastOfEnded : windows.last(),
                        windows.longPassedBy(source.watermark)))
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
