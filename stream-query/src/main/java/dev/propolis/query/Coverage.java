package dev.propolis.query;

import dev.propolis.protocol.internal.stream.BatchWriter;
import dev.propolis.query.Source.Inclusion;
import dev.propolis.query.internal.manifest.Deployment;
import dev.propolis.query.internal.manifest.Membership;
import dev.propolis.query.internal.manifest.Program;
import dev.propolis.query.internal.manifest.Windowing;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One worker's sources as they stood when it closed some windows, or as they would if it did now.
 *
 * @param lastDrop when a membership last took away one of its sources
 */
record Coverage(List<Entry> entries, long lastDrop) {
  private static final int MAX_NAMED = 5;

  /** No change of the clocks makes a window longer by more. */
  private static final long DAY = 86_400_000;

  record Entry(
      Source source,
      Inclusion inclusion,
      long watermark,
      long progress,
      long reach,
      boolean ended,
      Faults faults) {
    /** Returns the watermark's arrival at that event time, if it had arrived by then. */
    @Nullable Arrival reached(long eventTime) {
      return watermark >= eventTime || watermark == Windowing.END
          ? source.reached(eventTime)
          : null;
    }
  }

  static Coverage of(Collection<Source> sources, long window, long lastDrop) {
    return new Coverage(
        sources.stream()
            .map(
                source ->
                    new Entry(
                        source,
                        source.inclusion(window),
                        source.watermark(),
                        source.progress(),
                        source.reach(),
                        source.hasEnded(),
                        source.faults()))
            .toList(),
        lastDrop);
  }

  static Coverage combine(List<Coverage> workers) {
    return new Coverage(
        workers.stream().flatMap(worker -> worker.entries.stream()).toList(),
        workers.stream().mapToLong(Coverage::lastDrop).max().orElse(0));
  }

  List<Source> sources(Predicate<Inclusion> wanted) {
    return entries.stream()
        .filter(entry -> wanted.test(entry.inclusion))
        .map(Entry::source)
        .sorted(Comparator.comparingInt(source -> source.id))
        .toList();
  }

  /** Returns a clause that names some of the sources which hold the windows open. */
  String awaited(Program program) {
    List<Source> awaited = sources(inclusion -> inclusion == Inclusion.AWAITED);
    return awaited.isEmpty()
        ? ""
        : awaited.stream()
            .limit(MAX_NAMED)
            .map(source -> source.name(program))
            .collect(
                Collectors.joining(
                    ", ", "; it waits for ", awaited.size() > MAX_NAMED ? " and more" : ""));
  }

  /**
   * Returns a source that is included under two ids. One that left and joined again has two, and a
   * host that applies the memberships late could give its batches to both.
   */
  Optional<Source> includedTwice() {
    Set<List<Object>> seen = new HashSet<>();
    return sources(inclusion -> inclusion == Inclusion.INCLUDED).stream()
        .filter(source -> !seen.add(List.of(source.stream, source.principal)))
        .findFirst();
  }

  List<FaultTally.Totals> faults(Program program) {
    return entries.stream()
        .filter(entry -> !entry.faults.equals(Faults.NONE))
        .sorted(Comparator.comparingInt(entry -> entry.source.id))
        .map(
            entry ->
                new FaultTally.Totals(
                    entry.source.id,
                    entry.source.name(program),
                    entry.faults,
                    entry.source.faultsAtJoining()))
        .toList();
  }

  long includedDigest() {
    return entries.stream()
        .filter(entry -> entry.inclusion == Inclusion.INCLUDED)
        .mapToLong(entry -> Repeats.mix(entry.source.id + 1L))
        .sum();
  }

  /** Whether all sources have ended, and have nothing to say of the windows from this one on. */
  boolean isOverAt(long window, Windowing windows) {
    List<Entry> staying =
        entries.stream().filter(entry -> entry.source.until() == Windowing.END).toList();
    return window > windows.last()
        || (!staying.isEmpty()
            && staying.stream().allMatch(Entry::ended)
            && entries.stream().allMatch(entry -> entry.reach <= window)
            && (windows.isPaced()
                || staying.stream().anyMatch(entry -> !windows.passed(entry.watermark, window))));
  }

  /** Whether some source has passed the window otherwise than by ending. */
  boolean hasProgressPast(long window, Windowing windows) {
    return entries.stream().anyMatch(entry -> windows.passed(entry.progress, window));
  }

  /** Returns a time that had come when the sources sent these watermarks. */
  long notBefore(Windowing windows) {
    return entries.stream()
        .filter(entry -> entry.watermark != Windowing.END)
        .mapToLong(
            entry ->
                entry.watermark
                    - BatchWriter.MAX_LEAD
                    - (entry.ended ? windows.size() + (windows.zone().isUtc() ? 0 : DAY) : 0))
        .max()
        .orElse(0);
  }

  /** Whether too many sources are left out for the windows to have values. */
  boolean isIncomplete(int quorum) {
    int leftOut = sources(Source::isLeftOut).size();
    return leftOut > 0
        && (quorum == 0
            || leftOut > Membership.MAX_SOURCES
            || sources(inclusion -> inclusion == Inclusion.INCLUDED).size() < quorum);
  }

  /** Returns the arrival that first let a window with that end close, or null if it may not. */
  @Nullable Arrival trigger(long end, Deployment terms) {
    Arrival any = null;
    Arrival all = Arrival.at(lastDrop);
    boolean awaits = false;
    List<Arrival> pastSilence = new ArrayList<>();
    for (Entry entry : entries) {
      Arrival passed = entry.reached(end);
      any = earlier(any, passed);
      if (entry.inclusion == Inclusion.NO_MEMBER) {
        continue;
      }
      awaits |= entry.inclusion == Inclusion.AWAITED;
      all = passed == null ? all : later(all, passed);
      Arrival past =
          terms.minimumSources() == 0 ? null : entry.reached(end + terms.silence().toMillis());
      if (past != null) {
        pastSilence.add(past);
      }
    }
    pastSilence.sort(Arrival.BY_TIME);
    int minimum = terms.minimumSources();
    return earlier(
        awaits || any == null ? null : later(all, any),
        minimum == 0 || pastSilence.size() < minimum ? null : pastSilence.get(minimum - 1));
  }

  private static Arrival later(Arrival first, Arrival second) {
    return Arrival.BY_TIME.compare(first, second) > 0 ? first : second;
  }

  private static @Nullable Arrival earlier(@Nullable Arrival first, @Nullable Arrival second) {
    return first == null || (second != null && Arrival.BY_TIME.compare(second, first) < 0)
        ? second
        : first;
  }
}
