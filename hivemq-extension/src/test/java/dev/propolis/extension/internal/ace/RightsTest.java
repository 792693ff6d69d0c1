package dev.propolis.extension.internal.ace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.extension.internal.feed.FeedState;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.ace.ConfirmationKey;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.ace.Unchecked;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.feed.ClientAuthorization;
import dev.propolis.protocol.internal.feed.FeedPage;
import dev.propolis.protocol.internal.feed.TopicSettings;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class RightsTest {
  private static final Instant NOW = Instant.ofEpochSecond(1000);
  private static final long ISSUED = 50;

  private static Rule subscribe(String filter) throws FormatException {
    return new Rule(Action.SUBSCRIBE, TopicFilter.of(filter));
  }

  private static TokenClaims token() throws FormatException {
    return new TokenClaims(
        "as",
        "broker",
        "a",
        "id",
        NOW,
        NOW.plusSeconds(3600),
        new ConfirmationKey.Symmetric(Secret.generate()),
        new Policy(List.of(subscribe("ward/#")), List.of(), List.of()),
        ISSUED,
        Optional.empty());
  }

  private static FeedState feed(
      long revision, List<Protection> protections, ClientAuthorization.Right... rights) {
    ClientAuthorization authorization =
        new ClientAuthorization("a", revision, false, false, 0, 0, List.of(rights), List.of());
    return FeedState.EMPTY.with(
        new FeedPage(
            revision,
            false,
            List.of(authorization),
            List.of(),
            Optional.of(new TopicSettings(protections, List.of(), List.of()))),
        NOW);
  }

  @Test
  void rightThatIsCutShortEndsWithTheShorterRule() throws Exception {
    Instant end = NOW.plusSeconds(60);
    TokenClaims token = token();
    FeedState feed =
        feed(
            ISSUED + 1,
            List.of(),
            new ClientAuthorization.Right(subscribe("ward/#"), Optional.of(end)));
    Rights before = new Rights(Unchecked.token(token), feed, NOW);

    assertThat(before.refuseDelivery("ward/1")).isNull();
    assertThat(before.isCurrent(Unchecked.token(token), feed, end.toEpochMilli() - 1)).isTrue();
    assertThat(before.isCurrent(Unchecked.token(token), feed, end.toEpochMilli())).isFalse();
    assertThat(new Rights(Unchecked.token(token), feed, end).refuseDelivery("ward/1"))
        .isEqualTo(Rights.POLICY_CHANGED);
  }

  @Test
  void feedThatLagsTakesNothingFromANewerToken() throws Exception {
    Rights rights =
        new Rights(
            Unchecked.token(token()),
            feed(
                ISSUED - 1,
                List.of(new Protection(TopicFilter.of("ward/#"), ProtectionLevel.SEALED))),
            NOW);

    assertThat(rights.refuseDelivery("ward/1")).isNull();
    assertThat(rights.levelOf("ward/1")).isEqualTo(ProtectionLevel.PLAIN);
  }

  @Test
  void feedWidensNoToken() throws Exception {
    Rights rights =
        new Rights(
            Unchecked.token(token()),
            feed(
                ISSUED + 1,
                List.of(),
                new ClientAuthorization.Right(subscribe("#"), Optional.empty())),
            NOW);

    assertThat(rights.refuseDelivery("billing")).isEqualTo(Rights.OUT_OF_SCOPE);
  }
}
