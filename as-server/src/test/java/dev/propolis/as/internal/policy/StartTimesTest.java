package dev.propolis.as.internal.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.adminapi.internal.Effect;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Limits;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.policy.TopicStart;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Plays histories of rules against a model that watches every topic at every second. */
class StartTimesTest {
  private static final List<String> TOPICS = paths(3, "a", "b", "$s", "other");
  private static final List<TopicFilter> FILTERS =
      paths(3, "a", "b", "$s", "+", "#").stream()
          .filter(text -> !text.contains("#/") && !text.contains("/$"))
          .map(Filters::fromStored)
          .toList();
  private static final List<TopicFilter> WIDE =
      FILTERS.stream().filter(filter -> filter.toString().endsWith("#")).toList();

  private final List<HeldRule> rules = new ArrayList<>();
  private final Map<String, Instant> truth = new HashMap<>();
  private List<HeldRule> recorded = List.of();
  private TopicStarts recordedStarts = TopicStarts.NONE;
  private Instant now = Instant.EPOCH;

  @Test
  void everyTopicStartsWhenItWasLastGained() {
    int withHistory = 0;
    for (int seed = 0; seed < 100; seed++) {
      withHistory += new StartTimesTest().play(seed, TopicStarts.MAX_SIZE);
    }
    assertThat(withHistory).isGreaterThan(500);
  }

  @Test
  void forgettingStartsNoTopicEarlier() {
    int withHistory = 0;
    for (int seed = 0; seed < 100; seed++) {
      withHistory += new StartTimesTest().play(seed, 15 + seed % 50);
    }
    assertThat(withHistory).isGreaterThan(500);
  }

  @Test
  void aLongHistoryLosesItsOldestPartAndKeepsTheLatest() {
    add(Effect.ALLOW, "a/#");
    String padding = "x".repeat(200);
    List<Instant> lifted = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      add(Effect.DENY, "a/" + padding + i);
      rules.remove(1);
      lifted.add(change());
    }

    Policy granted = grant(List.of(), "#");
    assertThat(granted.topicStarts().stream().mapToInt(SignedGrant::sizeOf).sum())
        .isBetween(TopicStarts.MAX_SIZE - 300, TopicStarts.MAX_SIZE);
    for (int i = 70; i < 100; i++) {
      assertThat(Grants.startOfReading(granted, "a/" + padding + i)).isEqualTo(lifted.get(i));
    }
    assertThat(Grants.startOfReading(granted, "a/" + padding + 50))
        .isBetween(lifted.get(50), lifted.get(70));
    assertThat(Grants.startOfReading(granted, "a/b")).isBefore(lifted.get(70));
  }

  @Test
  void topicStartsTakeOnlyTheRoomThatTheRulesLeave() {
    add(Effect.ALLOW, "a/b");
    add(Effect.ALLOW, "a/#");
    rules.remove(0);
    change();
    int room = SignedGrant.roomBeside(grant(List.of(), "#"));

    add(Effect.ALLOW, "x".repeat(room - 11));
    assertThat(grant(List.of(), "#").topicStarts()).hasSize(1);
    rules.remove(1);
    add(Effect.ALLOW, "x".repeat(room - 10));
    assertThat(grant(List.of(), "#").topicStarts()).isEmpty();
  }

  @Test
  void aHistoryThatNoSealedTopicNeedsIsLeftOut() {
    add(Effect.ALLOW, "a/b");
    add(Effect.ALLOW, "a/#");
    rules.remove(0);
    change();

    assertThat(grant(List.of(), "a/b").topicStarts()).hasSize(1);
    assertThat(grant(List.of(), "a/c").topicStarts()).isEmpty();
  }

  /** Returns after how many steps there was a history to keep. */
  private int play(int seed, int size) {
    Random random = new Random(seed);
    boolean exact = size == TopicStarts.MAX_SIZE;
    int withHistory = 0;
    for (int step = 0; step < 40; step++) {
      for (int seconds = random.nextInt(3); seconds > 0; seconds--) {
        tick();
      }
      if (random.nextInt(4) > 0) {
        tick();
        for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
          edit(random);
        }
        record();
        recordedStarts = recordedStarts.fitting(size, TopicStarts.of(wire(Effect.ALLOW, recorded)));
      }
      withHistory += recordedStarts.entries().isEmpty() ? 0 : 1;
      String where = "seed " + seed + ", step " + step;
      check(grant(List.of(), "#", "$s/#"), exact, where);
      List<TopicFilter> scope = List.of(pick(random), pick(random), pick(random));
      check(grant(scope, pick(random).toString()), exact, where);
      checkExplanations(exact, where);
    }
    return withHistory;
  }

  private void edit(Random random) {
    if (random.nextInt(8) < rules.size()) {
      rules.remove(random.nextInt(rules.size()));
    } else {
      Optional<Instant> end =
          Optional.of(now.plusSeconds(1 + random.nextInt(12))).filter(e -> random.nextInt(3) == 0);
      rules.add(rule(random.nextInt(3) == 0 ? Effect.DENY : Effect.ALLOW, pick(random), end));
    }
  }

  private void check(Policy granted, boolean exact, String where) {
    for (TopicStart start : granted.topicStarts()) {
      assertThat(granted.allowed()).anyMatch(rule -> rule.filter().covers(start.filter()));
    }
    for (String topic : TOPICS) {
      if (granted.allows(Action.SUBSCRIBE, topic)) {
        boolean sealed = granted.levelOf(topic) == ProtectionLevel.SEALED;
        checkStart(topic, Grants.startOfReading(granted, topic), exact && sealed, where);
      }
    }
  }

  private void checkExplanations(boolean exact, String where) {
    StartTimes starts = starts();
    List<HeldRule> allows = HeldRule.only(Effect.ALLOW, held(starts));
    truth.keySet().stream()
        .limit(3)
        .forEach(
            topic ->
                checkStart(
                    topic, starts.ofTopics(allows, Filters.fromStored(topic)), exact, where));
  }

  private void checkStart(String topic, Instant start, boolean exact, String where) {
    Instant real = truth.get(topic);
    assertThat(start).as("%s at %s", topic, where).isBetween(real, exact ? real : now);
  }

  /** An empty scope asks for everything. */
  private Policy grant(List<TopicFilter> scope, String... sealed) {
    StartTimes starts = starts();
    List<HeldRule> held = held(starts);
    List<Rule> allows = wire(Effect.ALLOW, held);
    List<Rule> granted = new ArrayList<>(scope.isEmpty() ? allows : List.of());
    for (TopicFilter wanted : scope) {
      allows.stream()
          .filter(rule -> rule.filter().covers(wanted))
          .map(Rule::since)
          .min(Comparator.naturalOrder())
          .ifPresent(since -> granted.add(new Rule(Action.SUBSCRIBE, wanted, since)));
    }
    Policy policy =
        new Policy(
            granted,
            wire(Effect.DENY, held),
            Stream.of(sealed)
                .map(text -> new Protection(Filters.fromStored(text), ProtectionLevel.SEALED))
                .toList());
    return policy.withTopicStarts(starts.forGrant(HeldRule.only(Effect.ALLOW, held), policy));
  }

  private void add(Effect effect, String filter) {
    rules.add(rule(effect, Filters.fromStored(filter), Optional.empty()));
    change();
  }

  private Instant change() {
    now = now.plusSeconds(1);
    record();
    return now;
  }

  private void tick() {
    now = now.plusSeconds(1);
    rules.removeIf(rule -> !now.isBefore(rule.end()));
    watch();
  }

  private void record() {
    StartTimes starts = starts();
    recorded = held(starts);
    recordedStarts = starts.ofTopics(HeldRule.only(Effect.ALLOW, recorded));
    watch();
  }

  private void watch() {
    Policy policy = new Policy(wire(Effect.ALLOW, rules), wire(Effect.DENY, rules), List.of());
    for (String topic : TOPICS) {
      if (policy.allows(Action.SUBSCRIBE, topic)) {
        truth.putIfAbsent(topic, now);
      } else {
        truth.remove(topic);
      }
    }
  }

  private StartTimes starts() {
    return new StartTimes(recorded, recordedStarts, rules, now);
  }

  private List<HeldRule> held(StartTimes starts) {
    return rules.stream()
        .map(rule -> rule.effect() == Effect.DENY ? rule : rule.startingAt(starts.of(rule)))
        .toList();
  }

  private static List<Rule> wire(Effect effect, List<HeldRule> held) {
    return HeldRule.only(effect, held).stream().map(HeldRule::toRule).toList();
  }

  private static HeldRule rule(Effect effect, TopicFilter filter, Optional<Instant> end) {
    return new HeldRule(effect, Action.SUBSCRIBE, filter, Instant.EPOCH, end, Limits.NONE);
  }

  private static TopicFilter pick(Random random) {
    List<TopicFilter> from = random.nextBoolean() ? WIDE : FILTERS;
    return from.get(random.nextInt(from.size()));
  }

  private static List<String> paths(int depth, String... levels) {
    List<String> all = new ArrayList<>(List.of(levels));
    if (depth > 1) {
      for (String tail : paths(depth - 1, levels)) {
        Stream.of(levels).forEach(level -> all.add(level + "/" + tail));
      }
    }
    return all;
  }
}
