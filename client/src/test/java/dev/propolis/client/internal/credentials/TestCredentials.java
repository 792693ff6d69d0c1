package dev.propolis.client.internal.credentials;

import dev.propolis.client.internal.queries.Sources;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.e2e.Judge;
import dev.propolis.protocol.internal.e2e.Signer;
import dev.propolis.protocol.internal.grant.CertifiedSigner;
import dev.propolis.protocol.internal.grant.EnrolledRelay;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.grant.TeeKind;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.sealed.EnvelopeOpener;
import dev.propolis.protocol.internal.sealed.EnvelopeSealer;
import dev.propolis.protocol.internal.sealed.Hello;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.stream.ClientQueries;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * Credentials that allow {@code sealed/#}, {@code plain/#} and {@code e2e/#}, with a known secret.
 */
public final class TestCredentials {
  public static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");

  public final Secret secret = Secret.generate();
  public final Credentials credentials;

  public TestCredentials() {
    this(Duration.ofHours(1), true);
  }

  public TestCredentials(Duration lifetime, boolean withKey) {
    this(lifetime, withKey, List.of("sealed/#", "plain/#", "e2e/#"));
  }

  public TestCredentials(Duration lifetime, boolean withKey, List<String> allowed) {
    try {
      List<Rule> rules = new ArrayList<>();
      for (String filter : allowed) {
        for (Action action : Action.values()) {
          rules.add(new Rule(action, TopicFilter.of(filter)));
        }
      }
      Policy policy =
          new Policy(
              rules,
              List.of(),
              List.of(
                  new Protection(TopicFilter.of("sealed/#"), ProtectionLevel.SEALED),
                  new Protection(TopicFilter.of("e2e/#"), ProtectionLevel.E2E)));
      SigningKey key = SigningKey.generate();
      EnrolledRelay relay = new EnrolledRelay(TeeKind.SIMULATOR, Bytes.copyOf(Entropy.bytes(32)));
      Grant grant =
          new Grant("me", "broker", key.verifyingKey(), NOW, NOW.plus(lifetime), relay, policy);
      Hello hello =
          Hello.create(
              SignedGrant.sign(CertifiedSigner.certify(key, key, NOW), grant),
              key,
              relay.publicKey(),
              secret);
      SealingKey sealingKey =
          new SealingKey(
              hello, new EnvelopeSealer(hello.keyId(), secret, Leg.UP), new EnvelopeOpener(secret));
      credentials =
          new Credentials(
              new AccessToken(
                  "the-token",
                  new TokenKey.Asymmetric(key),
                  Duration.ofDays(1),
                  null,
                  new TokenLimits(List.of()),
                  ClientQueries.NONE,
                  0),
              grant,
              new ServerTime(NOW, ServerTime.Receipt.now(System.nanoTime())),
              Sealing.PRODUCTION_TEE,
              withKey ? sealingKey : null,
              new PeerSetup(
                  Signer.of(
                      SignedGrant.sign(CertifiedSigner.certify(key, key, grant.expiresAt()), grant),
                      key),
                  Judge.ofGrants(key.verifyingKey(), "broker"),
                  grant.expiresAt()));
    } catch (FormatException e) {
      throw new AssertionError(e);
    }
  }

  public Bytes keyId() {
    return credentials.sealingKey().hello().keyId();
  }

  /** Returns those of a client that is the source of no stream. */
  public static Sources noSources() {
    return new Sources(cnonce -> new TestCredentials().credentials, NOW::toEpochMilli);
  }
}
