package dev.propolis.protocol.internal.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.propolis.protocol.internal.wire.FormatException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TopicFilterTest {
  private static List<String> joined(List<String> levels, int maxDepth) {
    List<String> all = new ArrayList<>(levels);
    List<String> last = levels;
    for (int depth = 2; depth <= maxDepth; depth++) {
      last =
          last.stream().flatMap(head -> levels.stream().map(level -> head + "/" + level)).toList();
      all.addAll(last);
    }
    all.remove("");
    return all;
  }

  @Test
  void coversOverlapsAndIntersectionAgreeWithMatchingEveryTopic() throws Exception {
    // The topics have one more level, and one more word, than any filter names.
    List<String> topics = joined(List.of("a", "$s", "", "other"), 4);
    Map<TopicFilter, BitSet> matched = new LinkedHashMap<>();
    for (String text : joined(List.of("a", "$s", "", "+", "#"), 3)) {
      if (!text.contains("#/")) {
        TopicFilter filter = TopicFilter.of(text);
        BitSet bits = new BitSet();
        IntStream.range(0, topics.size())
            .filter(i -> filter.matches(topics.get(i)))
            .forEach(bits::set);
        matched.put(filter, bits);
      }
    }
    matched.forEach(
        (outer, outerTopics) ->
            matched.forEach(
                (inner, innerTopics) -> {
                  assertThat(outer.covers(inner))
                      .as("%s covers %s", outer, inner)
                      .isEqualTo(innerTopics.stream().allMatch(outerTopics::get));
                  assertThat(outer.overlaps(inner))
                      .as("%s overlaps %s", outer, inner)
                      .isEqualTo(outerTopics.intersects(innerTopics));
                  BitSet both = (BitSet) outerTopics.clone();
                  both.and(innerTopics);
                  assertThat(outer.intersection(inner).map(matched::get).orElseGet(BitSet::new))
                      .as("%s and %s", outer, inner)
                      .isEqualTo(both);
                }));
  }

  @Test
  void manyRulesFindWhatTryingEachFinds() throws Exception {
    List<Rule> all = new ArrayList<>();
    for (String text : joined(List.of("a", "$s", "", "+", "#"), 3)) {
      if (!text.contains("#/")) {
        all.add(new Rule(Action.PUBLISH, TopicFilter.of(text)));
      }
    }
    all.add(new Rule(Action.PUBLISH, TopicFilter.of("a/".repeat(10) + "+")));
    List<String> topics = joined(List.of("a", "$s", "", "other"), 4);
    topics.addAll(List.of("a/".repeat(10) + "b", "a/".repeat(9) + "b/b"));
    Rules rules = Rules.copyOf(all);
    for (String topic : topics) {
      for (Rule rule : all) {
        assertThat(rules.anyFor(topic, rule::equals))
            .as("%s on %s", rule, topic)
            .isEqualTo(rule.filter().matches(topic));
      }
    }
  }

  @Test
  void sharedSubscriptionIsJudgedByItsInnerFilter() throws Exception {
    assertThat(TopicFilter.ofSubscription("$share/g/a/#")).isEqualTo(TopicFilter.of("a/#"));
    assertThat(TopicFilter.ofSubscription("$share/g//a")).isEqualTo(TopicFilter.of("/a"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "$share/g", "$share/g/", "$share//a", "$share/+/a", "a\0b", "\ud800"})
  void refusesMalformedSubscriptions(String text) {
    assertThatThrownBy(() -> TopicFilter.ofSubscription(text)).isInstanceOf(FormatException.class);
  }

  @Test
  void denyRuleRefusesOnlySubscriptionsThatItCoversWholly() throws Exception {
    Policy policy =
        new Policy(
            List.of(new Rule(Action.SUBSCRIBE, TopicFilter.of("plant/#"))),
            List.of(new Rule(Action.SUBSCRIBE, TopicFilter.of("plant/hr/#"))),
            List.of());
    assertThat(policy.allowsSubscription(TopicFilter.of("plant/#"))).isTrue();
    assertThat(policy.allowsSubscription(TopicFilter.of("plant/hr/+"))).isFalse();
    assertThat(policy.allows(Action.SUBSCRIBE, "plant/hr/pay")).isFalse();
    assertThat(policy.allowsSharedSubscription(TopicFilter.of("plant/#"))).isFalse();
    assertThat(policy.allowsSharedSubscription(TopicFilter.of("plant/plc/#"))).isTrue();
  }

  @Test
  void aNameIsShortAndOfFewCharacters() {
    for (char c = 0; c < 0x700; c++) {
      for (String name : List.of("", c + "a", "a" + c, "a".repeat(63) + c, "a".repeat(64) + c)) {
        assertThat(catchThrowable(() -> Names.checkAscii(name)) == null)
            .as(name)
            .isEqualTo(name.matches("[A-Za-z0-9][A-Za-z0-9._@-]{0,63}"));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"bed1,true", "bed1:a,true", "bed1:,true", "bed10,false", "bed,false", "x:bed1,false"})
  void clientIdBelongsToItsPrincipal(String clientId, boolean owned) {
    assertThat(Names.ownsClientId("bed1", clientId)).isEqualTo(owned);
  }
}
