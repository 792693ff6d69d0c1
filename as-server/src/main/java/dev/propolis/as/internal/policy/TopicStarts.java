package dev.propolis.as.internal.policy;

import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.policy.TopicStart;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A reader's starts by topic. The first entry that matches a topic gives its start, and if none
 * does, the earliest allow rule that matches it.
 *
 * <p>An allow rule's start is never too early, so cutting off the end of a list opens nothing.
 * Taking an entry out of the middle can: its topics fall to the entries behind it.
 */
record TopicStarts(List<TopicStart> entries) {
  static final TopicStarts NONE = new TopicStarts(List.of());

  /** In the bytes of a grant. */
  static final int MAX_SIZE = 8192;

  /** Wildcards that cross multiply the entries, while every token request waits. */
  private static final int MAX_PIECES = 4096;

  TopicStarts {
    entries = List.copyOf(entries);
  }

  /**
   * Returns the rules for reading, the earliest first, so that they too are read by first match.
   */
  static TopicStarts of(List<Rule> rules) {
    return new TopicStarts(
        rules.stream()
            .filter(rule -> rule.action() == Action.SUBSCRIBE)
            .map(rule -> new TopicStart(rule.filter(), rule.since()))
            .distinct()
            .sorted(Comparator.comparing(TopicStart::since))
            .toList());
  }

  TopicStarts then(TopicStarts others) {
    return new TopicStarts(Stream.concat(entries.stream(), others.entries.stream()).toList());
  }

  TopicStarts reversed() {
    List<TopicStart> reversed = new ArrayList<>(entries);
    Collections.reverse(reversed);
    return new TopicStarts(reversed);
  }

  boolean hasAllOf(TopicStarts others) {
    return new HashSet<>(entries).containsAll(others.entries);
  }

  /** Keeps only the topics that {@code rules} match, each with the start that it had. */
  TopicStarts within(TopicStarts rules) {
    return new TopicStarts(
        entries.stream().flatMap(rules::piecesOf).distinct().limit(MAX_PIECES).toList());
  }

  /** Drops the entries that change no start under these rules, which for most clients is all. */
  TopicStarts simplified(TopicStarts allows, TopicStarts denies) {
    List<TopicStart> reached = new ArrayList<>();
    for (TopicStart entry : entries) {
      if (!anyCovers(reached, entry) && !anyCovers(denies.entries, entry)) {
        reached.add(entry);
      }
    }
    List<TopicStart> kept = new ArrayList<>();
    for (TopicStart entry : new TopicStarts(reached).reversed().entries) {
      if (!isImplied(entry, kept, allows)) {
        kept.add(0, entry);
      }
    }
    return new TopicStarts(kept);
  }

  /**
   * Keeps the entries that are wanted, and those that stand in front of one. The relay also opens
   * what was stored before its topic became plain, so no topic may fall to an earlier start.
   */
  TopicStarts keeping(Predicate<TopicFilter> wanted) {
    List<TopicStart> kept = new ArrayList<>();
    for (TopicStart entry : reversed().entries) {
      if (wanted.test(entry.filter())
          || kept.stream().anyMatch(later -> later.filter().overlaps(entry.filter()))) {
        kept.add(0, entry);
      }
    }
    return new TopicStarts(kept);
  }

  /** Forgets the oldest history until the rest fits. No topic gets an earlier start by it. */
  TopicStarts fitting(int size, TopicStarts allows) {
    int excess = entries.stream().mapToInt(SignedGrant::sizeOf).sum() - size;
    if (excess <= 0) {
      return this;
    }
    List<TopicStart> left = new ArrayList<>(entries);
    BitSet forgotten = new BitSet();
    for (int index : oldestFirst(allows)) {
      if (excess <= 0) {
        break;
      }
      TopicStart entry = left.get(index);
      forgotten.set(index);
      excess -= SignedGrant.sizeOf(entry);
      left.subList(index + 1, left.size()).replaceAll(later -> notBefore(entry, later));
    }
    return new TopicStarts(
        IntStream.range(0, left.size())
            .filter(i -> !forgotten.get(i))
            .mapToObj(left::get)
            .toList());
  }

  /** Returns since when all of the topics are held. One of {@code allows} must cover them. */
  Instant startOf(TopicFilter topics, TopicStarts allows) {
    return earlier(latestStart(topics, then(allows).entries), allows.firstCovering(topics));
  }

  /** Orders the entries by the time before which messages are withheld once each is forgotten. */
  private List<Integer> oldestFirst(TopicStarts allows) {
    List<TopicStart> all = then(allows).entries;
    List<Instant> lostUntil = new ArrayList<>();
    for (TopicStart entry : entries) {
      List<TopicStart> behind = all.subList(lostUntil.size() + 1, all.size());
      lostUntil.add(later(entry.since(), latestStart(entry.filter(), behind)));
    }
    return IntStream.range(0, entries.size())
        .boxed()
        .sorted(Comparator.comparing(lostUntil::get))
        .toList();
  }

  private Stream<TopicStart> piecesOf(TopicStart entry) {
    return anyCovers(entries, entry)
        ? Stream.of(entry)
        : entries.stream()
            .flatMap(rule -> rule.filter().intersection(entry.filter()).stream())
            .map(piece -> new TopicStart(piece, entry.since()));
  }

  private Instant firstCovering(TopicFilter topics) {
    return entries.stream()
        .filter(rule -> rule.filter().covers(topics))
        .map(TopicStart::since)
        .findFirst()
        .orElse(Instant.MAX);
  }

  private static Instant latestStart(TopicFilter topics, List<TopicStart> list) {
    Instant latest = Instant.EPOCH;
    for (TopicStart entry : list) {
      if (entry.filter().overlaps(topics)) {
        latest = later(latest, entry.since());
        if (entry.filter().covers(topics)) {
          return latest;
        }
      }
    }
    return Instant.MAX;
  }

  private static boolean isImplied(TopicStart entry, List<TopicStart> behind, TopicStarts allows) {
    for (TopicStart later : behind) {
      if (later.filter().overlaps(entry.filter())) {
        if (!later.since().equals(entry.since())) {
          return false;
        }
        if (later.filter().covers(entry.filter())) {
          return true;
        }
      }
    }
    return !allows.firstCovering(entry.filter()).isAfter(entry.since());
  }

  private static TopicStart notBefore(TopicStart forgotten, TopicStart entry) {
    return entry.since().isBefore(forgotten.since()) && entry.filter().overlaps(forgotten.filter())
        ? new TopicStart(entry.filter(), forgotten.since())
        : entry;
  }

  private static boolean anyCovers(List<TopicStart> list, TopicStart entry) {
    return list.stream().anyMatch(each -> each.filter().covers(entry.filter()));
  }

  private static Instant later(Instant one, Instant other) {
    return one.isAfter(other) ? one : other;
  }

  private static Instant earlier(Instant one, Instant other) {
    return one.isBefore(other) ? one : other;
  }
}
