package dev.propolis.protocol.internal.policy;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.RandomAccess;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An immutable list of rules that finds those of a topic without trying them all. */
public final class Rules extends AbstractList<Rule> implements RandomAccess {
  private static final int MOST_TRIED_IN_TURN = 8;

  /** The rules of one {@link TopicFilter#stem()}, and the stems that are one level longer. */
  private static final class Stem {
    final List<Rule> rules = new ArrayList<>(0);
    Map<String, Stem> longer = Map.of();

    Stem extend(String level) {
      if (longer.isEmpty()) {
        longer = new HashMap<>();
      }
      return longer.computeIfAbsent(level, unknown -> new Stem());
    }
  }

  private final List<Rule> all;
  // Made at the first question, since most policies are only passed on.
  private volatile @Nullable Stem root;

  private Rules(List<Rule> rules) {
    all = List.copyOf(rules);
  }

  static Rules copyOf(List<Rule> rules) {
    return rules instanceof Rules same ? same : new Rules(rules);
  }

  /** Whether a rule whose filter matches the topic passes the test. */
  boolean anyFor(String topic, Predicate<Rule> test) {
    if (all.size() <= MOST_TRIED_IN_TURN) {
      return any(all, topic, test);
    }
    int start = 0;
    for (Stem stem = root(); stem != null; ) {
      if (any(stem.rules, topic, test)) {
        return true;
      }
      if (start > topic.length()) {
        break;
      }
      int slash = topic.indexOf('/', start);
      int end = slash < 0 ? topic.length() : slash;
      stem = stem.longer.get(topic.substring(start, end));
      start = end + 1;
    }
    return false;
  }

  @Override
  public Rule get(int index) {
    return all.get(index);
  }

  @Override
  public int size() {
    return all.size();
  }

  private static boolean any(List<Rule> rules, String topic, Predicate<Rule> test) {
    for (Rule rule : rules) {
      if (test.test(rule) && rule.filter().matches(topic)) {
        return true;
      }
    }
    return false;
  }

  private Stem root() {
    Stem known = root;
    if (known == null) {
      known = new Stem();
      for (Rule rule : all) {
        Stem stem = known;
        for (String level : rule.filter().stem()) {
          stem = stem.extend(level);
        }
        stem.rules.add(rule);
      }
      root = known;
    }
    return known;
  }
}
