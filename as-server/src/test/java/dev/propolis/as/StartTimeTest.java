package dev.propolis.as;

import static dev.propolis.as.PolicyApi.at;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.as.Api.Login;
import dev.propolis.as.internal.policy.Grants;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Rule;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class StartTimeTest extends PolicyFixture {
  @BeforeAll
  static void seal() {
    api.protect("sealed/#", "sealed").expect(200);
  }

  @Test
  void aTopicKeepsItsStartWhenAWiderRuleReplacesItsOwn() throws Exception {
    Instant first = pass(0);
    Login client = policy.client("rearranged");
    String narrow = policy.rule(at(client), "allow sub sealed/3/#");
    Instant widened = pass(10);
    policy.rule(at(client), "allow sub sealed/#");
    assertThat(policy.grant(client).policy().topicStarts()).isEmpty();
    assertThat(start(policy.grant(client, "subscribe_sealed/+/ecg").policy(), "sealed/3/ecg"))
        .isEqualTo(first);
    pass(10);
    policy.remove(narrow);

    assertThat(start(client, "sealed/3/ecg")).isEqualTo(first);
    assertThat(start(client, "sealed/4/ecg")).isEqualTo(widened);
    assertThat(explained(client, "sealed/3/ecg")).isEqualTo(first);
    assertThat(explained(client, "sealed/+/ecg")).isEqualTo(widened);
  }

  @Test
  void aLiftedDenyStartsOnlyTheTopicsThatItDenied() throws Exception {
    Instant first = pass(0);
    Login client = api.addClient("unbarred", List.of(), List.of("sealed/#"));
    String deny = policy.rule(at(client), "deny sub sealed/hr/#");
    Instant lifted = pass(10);
    policy.remove(deny);
    policy.rule(at(client), "allow pub unrelated");

    assertThat(start(client, "sealed/3/ecg")).isEqualTo(first);
    assertThat(start(client, "sealed/hr/pay")).isEqualTo(lifted);
    assertThat(explained(client, "sealed/hr/pay")).isEqualTo(lifted);
  }

  @Test
  void aTopicKeepsItsStartWhileItsRuleRunsOutUnderAWiderOne() throws Exception {
    Instant first = pass(0);
    Login client = policy.client("outlasting");
    policy.rule(at(client), "allow sub sealed/3/#", in(100));
    pass(10);
    policy.rule(at(client), "allow sub sealed/#");

    pass(80);
    assertThat(start(client, "sealed/3/ecg")).isEqualTo(first);
    pass(80);
    assertThat(start(client, "sealed/3/ecg")).isEqualTo(first);
  }

  private static Instant explained(Login client, String topics) {
    return Instant.parse(
        policy.explain(client, "sub", topics).json().at("/decided_by/0/since").asString());
  }

  @Test
  void aRightStartsWithTheLastStepThatGivesIt() throws Exception {
    Login client = policy.client("joiner");
    List<String> roles = Stream.of("a", "b", "c", "d").map(policy::role).toList();
    String staffed = policy.group("staffed");
    String ready = policy.group("ready");
    policy.rule(roles.get(0), "allow sub a");
    policy.rule(roles.get(1), "allow sub b");
    policy.rule(roles.get(2), "allow sub c");
    policy.join(ready, roles.get(1));
    policy.join(staffed, roles.get(3));
    policy.join(staffed, at(client));

    Instant joinedRole = pass(10);
    policy.join(roles.get(0), at(client));
    Instant joinedGroup = pass(10);
    policy.join(ready, at(client));
    Instant groupGotRole = pass(10);
    policy.join(staffed, roles.get(2));
    Instant roleGotRule = pass(10);
    policy.rule(roles.get(3), "allow sub d");

    assertThat(
            Stream.of(
                start(client, "a"), start(client, "b"), start(client, "c"), start(client, "d")))
        .containsExactly(joinedRole, joinedGroup, groupGotRole, roleGotRule);
  }

  @Test
  void leavingAndComingBackStartsAnewThoughNoTokenSawIt() throws Exception {
    Login client = policy.client("returner");
    String role = policy.role("returner");
    policy.rule(role, "allow sub a");
    policy.remove(policy.join(role, at(client)));
    Instant back = pass(10);
    policy.join(role, at(client));

    assertThat(start(client, "a")).isEqualTo(back);
  }

  @Test
  void aChangedAttributeStartsOnlyTheRightsThatItChanges() throws Exception {
    Instant registered = pass(0);
    Login client = api.addClient("mover", List.of(), List.of("ward/${{attr.w}}", "news"));
    policy.set(client, "w", "1");
    pass(10);
    policy.set(client, "w", "1");
    assertThat(start(client, "ward/1")).isEqualTo(registered);

    policy.set(client, "w", "2");
    Instant back = pass(10);
    policy.set(client, "w", "1");
    assertThat(start(client, "ward/1")).isEqualTo(back);
    assertThat(start(client, "news")).isEqualTo(registered);
  }

  @Test
  void aLiftedDenyStartsOnlyTheRightsThatItOverlaps() throws Exception {
    Instant registered = pass(0);
    Login client = api.addClient("freed", List.of(), List.of("plant/#", "plant/plc/#"));
    String deny = policy.rule(at(client), "deny sub plant/hr/#");
    String otherAction = policy.rule(at(client), "deny pub plant/#");
    assertThat(start(client, "plant/x")).isEqualTo(registered);
    Instant lifted = pass(10);
    policy.remove(deny);
    pass(10);
    policy.remove(otherAction);

    assertThat(start(client, "plant/hr/pay")).isEqualTo(lifted);
    assertThat(start(client, "plant/plc/rpm")).isEqualTo(registered);
    assertThat(policy.grant(client, "subscribe_plant/hr/+").policy().allowed())
        .extracting(Rule::since)
        .containsExactly(lifted);
  }

  @Test
  void leavingARoleOrSettingAnAttributeCanLiftADeny() throws Exception {
    Login client = api.addClient("lifted", List.of(), List.of("a/#", "b/#"));
    String role = policy.role("barred");
    policy.rule(role, "deny sub a/x");
    policy.rule(at(client), "deny sub b/${{attr.w}}");
    String membership = policy.join(role, at(client));
    Instant left = pass(10);
    policy.remove(membership);
    Instant narrowed = pass(10);
    policy.set(client, "w", "1");

    assertThat(start(client, "a/x")).isEqualTo(left);
    assertThat(start(client, "b/2")).isEqualTo(narrowed);
  }

  @Test
  void anExpiredDenyStartsTheRightAtItsExpiryEvenOnceRemoved() throws Exception {
    Login client = api.addClient("served", List.of(), List.of("a/#"));
    Instant expiry = in(100);
    String deny = policy.rule(at(client), "deny sub a/b", expiry);
    pass(200);
    assertThat(start(client, "a/b")).isEqualTo(expiry);

    policy.remove(deny);
    assertThat(start(client, "a/b")).isEqualTo(expiry);
  }

  @Test
  void aDenyThatAnotherCoversFreesNothing() throws Exception {
    Instant registered = pass(0);
    Login client = api.addClient("twice", List.of(), List.of("a/#"));
    String narrow = policy.rule(at(client), "deny sub a/b/c");
    policy.rule(at(client), "deny sub a/b/#");
    pass(10);
    policy.remove(narrow);

    assertThat(start(client, "a/x")).isEqualTo(registered);
  }

  @Test
  void aRightKeepsItsStartFromRuleToRuleOnlyWithoutAGap() throws Exception {
    Instant first = pass(0);
    Login client = policy.client("extended");
    policy.rule(at(client), "allow sub a/#", in(100));
    policy.rule(at(client), "allow sub b/#", in(100));
    pass(50);
    policy.rule(at(client), "allow sub a/x");
    Instant afterGap = pass(100);
    policy.rule(at(client), "allow sub b/#");

    assertThat(start(client, "a/x")).isEqualTo(first);
    assertThat(start(client, "b/x")).isEqualTo(afterGap);
  }

  @Test
  void aWiderRuleDoesNotTakeOverANarrowerOnesStart() throws Exception {
    Login client = api.addClient("widened", List.of("a/#"), List.of("a/b"));
    Instant widened = pass(10);
    policy.rule(at(client), "allow sub a/#");

    assertThat(start(client, "a/c")).isEqualTo(widened);
  }

  /** Returns the start as the relay reads it, having checked that a renewal keeps it. */
  private static Instant start(Login client, String topic) throws Exception {
    pass(1);
    Policy granted = policy.grant(client).policy();
    pass(1);
    assertThat(policy.grant(client).policy()).isEqualTo(granted);
    return start(granted, topic);
  }

  private static Instant start(Policy granted, String topic) {
    assertThat(granted.allows(Action.SUBSCRIBE, topic)).isTrue();
    return Grants.startOfReading(granted, topic);
  }
}
