package dev.propolis.protocol.internal.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class LimitsTest {
  private static Rule rule(Action action, String filter, Limits limits) throws FormatException {
    return new Rule(action, TopicFilter.of(filter), Instant.EPOCH, limits);
  }

  private static Policy allowing(Rule... rules) {
    return new Policy(List.of(rules), List.of(), List.of());
  }

  @Test
  void oneRuleMustPermitTheWholePublish() throws Exception {
    Policy policy =
        allowing(
            rule(Action.PUBLISH, "a/#", new Limits(0, true, Optional.empty())),
            rule(Action.PUBLISH, "a/+", new Limits(2, false, Optional.empty())));

    assertThat(policy.allowsPublish("a/b", 0, true)).isTrue();
    assertThat(policy.allowsPublish("a/b", 2, false)).isTrue();
    assertThat(policy.allowsPublish("a/b", 1, true)).isFalse();
    assertThat(policy.allowsPublish("a/b/c", 1, false)).isFalse();
  }

  @Test
  void aRuleNamesItsShareGroups() throws Exception {
    Policy policy =
        allowing(rule(Action.SUBSCRIBE, "a/#", new Limits(1, true, Optional.of(Set.of("g")))));

    assertThat(policy.allowsSubscription(Subscription.of("$share/g/a/b", 1))).isTrue();
    assertThat(policy.allowsSubscription(Subscription.of("a/b", 1))).isTrue();
    assertThat(policy.allowsSubscription(Subscription.of("a/b", 2))).isFalse();
    assertThat(policy.allowsSubscription(Subscription.of("$share/h/a/b", 1))).isFalse();
    assertThat(policy.allowsSubscription(Subscription.of("$share/g//a/b", 1))).isFalse();
  }
}
