package dev.propolis.client.internal.e2e;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.internal.credentials.AccessToken;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.PeerSetup;
import dev.propolis.client.internal.credentials.Sealing;
import dev.propolis.client.internal.credentials.ServerTime;
import dev.propolis.client.internal.credentials.TokenKey;
import dev.propolis.client.internal.credentials.TokenLimits;
import dev.propolis.client.internal.support.Events;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.e2e.Judge;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.e2e.OfferKey;
import dev.propolis.protocol.internal.e2e.Peer;
import dev.propolis.protocol.internal.e2e.Signer;
import dev.propolis.protocol.internal.e2e.SyncMark;
import dev.propolis.protocol.internal.grant.CertifiedSigner;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.stream.ClientQueries;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Grants under one root, on which {@code e2e/#} is e2e and {@code fast/#} is its unsigned form. */
public final class TestPeers {
  static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
  static final Duration HOUR = Duration.ofHours(1);

  private final SigningKey root = SigningKey.generate();
  private final AtomicLong skippedNanos = new AtomicLong();

  /** Returns the e2e part of a client that uses the ClientHello carrier, and has no connection. */
  public static Mqtls mqtls(Consumer<ClientEvent> events) {
    return new Mqtls(
        new Mqtls.Settings(new PublisherKeys(), new SubscriberKeys(HOUR, null), Set.of()),
        new ControlChannel(null, ""),
        Set::of,
        credentials -> null,
        new Events(events));
  }

  /** Returns an empty message as if it had been opened. */
  /** Returns a publisher's side that has heard that there are no offers. */
  public static Publishing synced(Credentials credentials) {
    Publishing publishing = new Publishing(new PublisherKeys(), null, new Events(event -> {}));
    SyncMark asked = publishing.requestForClientHello(credentials);
    publishing.onConnected(true);
    publishing.onSyncMark(asked);
    return publishing;
  }

  public static Opened opened(Provenance provenance, Peer publisher) {
    return new Opened(Content.EMPTY, provenance, 0, publisher);
  }

  public Credentials of(String name, String... filters) throws FormatException {
    return of(name, SigningKey.generate(), "broker", NOW, filters);
  }

  /** Returns credentials for an hour from {@code from}, which is also their holder's time. */
  Credentials of(String name, SigningKey key, String audience, Instant from, String... filters)
      throws FormatException {
    List<Rule> rules = new ArrayList<>();
    for (String filter : filters) {
      rules.addAll(
          List.of(
              new Rule(Action.PUBLISH, TopicFilter.of(filter), from),
              new Rule(Action.SUBSCRIBE, TopicFilter.of(filter), from)));
    }
    Grant grant =
        new Grant(
            name,
            audience,
            key.verifyingKey(),
            from,
            from.plus(HOUR),
            null,
            new Policy(
                rules,
                List.of(),
                List.of(
                    new Protection(TopicFilter.of("e2e/#"), ProtectionLevel.E2E),
                    new Protection(TopicFilter.of("fast/#"), ProtectionLevel.E2E, true),
                    new Protection(TopicFilter.of("fast/signed"), ProtectionLevel.E2E))));
    SignedGrant signed =
        SignedGrant.sign(CertifiedSigner.certify(root, root, grant.expiresAt()), grant);
    return new Credentials(
        new AccessToken(
            "",
            new TokenKey.Asymmetric(key),
            HOUR,
            null,
            new TokenLimits(List.of()),
            ClientQueries.NONE,
            0),
        grant,
        new ServerTime(
            from,
            ServerTime.Receipt.now(System.nanoTime()),
            () -> System.nanoTime() + skippedNanos.get()),
        Sealing.PRODUCTION_TEE,
        null,
        new PeerSetup(
            Signer.of(signed, key),
            Judge.ofGrants(root.verifyingKey(), audience),
            grant.expiresAt()));
  }

  /** Lets this much time pass for the credentials that have been made. */
  void skip(Duration time) {
    skippedNanos.addAndGet(time.toNanos());
  }

  public static byte[] offer(Credentials owner, String filter) throws FormatException {
    return offer(owner, owner.grant().principal(), owner.grant().expiresAt(), filter)
        .offer()
        .toByteArray();
  }

  static OwnOffer offer(Credentials owner, String clientId, Instant until, String filter)
      throws FormatException {
    OfferKey key = OfferKey.generate();
    return new OwnOffer(
        Offer.create(
            owner.peers().signer(),
            clientId,
            key,
            owner.grant().issuedAt(),
            until,
            List.of(TopicFilter.of(filter))),
        key);
  }
}
