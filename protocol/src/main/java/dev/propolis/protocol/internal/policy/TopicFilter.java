package dev.propolis.protocol.internal.policy;

import dev.propolis.protocol.internal.wire.FormatException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A valid MQTT topic filter. */
public final class TopicFilter {
  private static final String ONE_LEVEL = "+";
  private static final String ALL_LEVELS = "#";
  private static final String SHARE_PREFIX = "$share/";
  private static final int MAX_STEM_LEVELS = 8;

  private final String text;
  private final String[] levels;

  private TopicFilter(String text) {
    this.text = text;
    // No topic is empty, so these two cannot match their parent level as "a/#" matches "a".
    // Spelling that out keeps the comparisons below exact.
    String exact =
        switch (text) {
          case "#" -> "+/#";
          case "/#" -> "/+/#";
          default -> text;
        };
    levels = exact.split("/", -1);
  }

  public static TopicFilter of(String text) throws FormatException {
    Topics.checkText(text, "topic filter");
    TopicFilter filter = new TopicFilter(text);
    for (int i = 0; i < filter.levels.length; i++) {
      String level = filter.levels[i];
      if (level.length() > 1 && (level.contains(ONE_LEVEL) || level.contains(ALL_LEVELS))) {
        throw new FormatException("in a topic filter, + and # must each fill a whole level");
      }
      if (level.equals(ALL_LEVELS) && i != filter.levels.length - 1) {
        throw new FormatException("in a topic filter, # must be the last level");
      }
    }
    return filter;
  }

  /** Returns the filter that a subscription listens with: for a shared one, the inner filter. */
  public static TopicFilter ofSubscription(String text) throws FormatException {
    if (!isShared(text)) {
      return of(text);
    }
    int groupEnd = text.indexOf('/', SHARE_PREFIX.length());
    if (groupEnd < 0) {
      throw new FormatException("a shared subscription must look like $share/GROUP/FILTER");
    }
    Topics.check(text.substring(SHARE_PREFIX.length(), groupEnd));
    return of(text.substring(groupEnd + 1));
  }

  public static boolean isShared(String subscription) {
    return subscription.startsWith(SHARE_PREFIX);
  }

  public boolean matches(String topic) {
    if (topic.startsWith("$") && startsWithWildcard()) {
      return false;
    }
    int start = 0;
    for (String level : levels) {
      if (level.equals(ALL_LEVELS)) {
        return true;
      }
      if (start > topic.length()) {
        return false;
      }
      int slash = topic.indexOf('/', start);
      int end = slash < 0 ? topic.length() : slash;
      if (!level.equals(ONE_LEVEL)
          && !(level.length() == end - start && topic.startsWith(level, start))) {
        return false;
      }
      start = end + 1;
    }
    return start > topic.length();
  }

  /** Whether this matches every topic that {@code other} matches (RFC 9431 section 3.3). */
  public boolean covers(TopicFilter other) {
    if (excludesSystemTopicsOf(other)) {
      return false;
    }
    for (int i = 0; i < levels.length; i++) {
      if (levels[i].equals(ALL_LEVELS)) {
        return true;
      }
      if (i == other.levels.length || other.levels[i].equals(ALL_LEVELS)) {
        return false;
      }
      if (!levels[i].equals(ONE_LEVEL) && !levels[i].equals(other.levels[i])) {
        return false;
      }
    }
    return levels.length == other.levels.length;
  }

  /** Whether some topic matches both filters. */
  public boolean overlaps(TopicFilter other) {
    if (excludesSystemTopicsOf(other) || other.excludesSystemTopicsOf(this)) {
      return false;
    }
    int shared = Math.min(levels.length, other.levels.length);
    for (int i = 0; i < shared; i++) {
      String mine = levels[i];
      String theirs = other.levels[i];
      if (mine.equals(ALL_LEVELS) || theirs.equals(ALL_LEVELS)) {
        return true;
      }
      if (!mine.equals(ONE_LEVEL) && !theirs.equals(ONE_LEVEL) && !mine.equals(theirs)) {
        return false;
      }
    }
    String[] longer = levels.length > shared ? levels : other.levels;
    return longer.length == shared || longer[shared].equals(ALL_LEVELS);
  }

  /** Returns the filter of the topics that match both, if there are any. */
  public Optional<TopicFilter> intersection(TopicFilter other) {
    if (!overlaps(other)) {
      return Optional.empty();
    }
    List<String> both = new ArrayList<>();
    for (int i = 0; i < Math.min(levels.length, other.levels.length); i++) {
      if (levels[i].equals(ALL_LEVELS) || other.levels[i].equals(ALL_LEVELS)) {
        String[] narrower = levels[i].equals(ALL_LEVELS) ? other.levels : levels;
        both.addAll(List.of(narrower).subList(i, narrower.length));
        break;
      }
      both.add(levels[i].equals(ONE_LEVEL) ? other.levels[i] : levels[i]);
    }
    return Optional.of(new TopicFilter(String.join("/", both)));
  }

  /**
   * Returns up to eight of the levels before the first wildcard. Every matching topic starts with
   * them.
   */
  List<String> stem() {
    return Stream.of(levels)
        .takeWhile(level -> !level.equals(ONE_LEVEL) && !level.equals(ALL_LEVELS))
        .limit(MAX_STEM_LEVELS)
        .toList();
  }

  private boolean excludesSystemTopicsOf(TopicFilter other) {
    return startsWithWildcard() && other.text.startsWith("$");
  }

  private boolean startsWithWildcard() {
    return levels[0].equals(ONE_LEVEL);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TopicFilter filter && text.equals(filter.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  /** Returns the filter as it was written. */
  @Override
  public String toString() {
    return text;
  }
}
