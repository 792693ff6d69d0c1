package dev.propolis.extension.internal.ace;

import dev.propolis.extension.internal.broker.Connection;
import dev.propolis.extension.internal.broker.Message;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.extension.internal.e2e.KeyExchange;
import dev.propolis.extension.internal.feed.Author;
import dev.propolis.extension.internal.sealed.SealedTraffic;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.ace.VerifiedToken;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.e2e.E2eRecord;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Subscription;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds every packet of one connection to its token (RFC 9431 sections 3 and 4) and to the feed.
 */
final class ClientGuard extends MessagingGuard {
  // Section 4 lets a client re-authenticate with an expired token. One that does not must go, or
  // its Will would never be published.
  private static final Duration TIME_TO_REAUTHENTICATE = Duration.ofSeconds(10);

  private static final Refusal PLAINTEXT =
      Refusal.notAuthorized(RefusalReason.PROTECTED_TOPIC, "it is plaintext on a protected topic");

  private static final Refusal FOR_PREDECESSOR =
      Refusal.notAuthorized(
          RefusalReason.OUT_OF_SCOPE, "it was retained for the device that this one has replaced");

  private final SealedTraffic sealed;
  private final Uploads uploads = new Uploads(this, this::onUpload);

  private final KeyExchange keyExchange;
  private final Pruner pruner;
  private final Clock clock;
  private volatile VerifiedToken token;
  private volatile Rights rights;
  private volatile @Nullable Will will;
  private volatile boolean retainsAsPublished;
  private volatile boolean wantsNotices;

  // The connection's thread alone uses it.

  private @Nullable Future<?> nextReview;

  private record Will(String topic, Author author, boolean plain) {}

  ClientGuard(Connection connection, VerifiedToken token, ResourceServer resourceServer) {
    super(connection, resourceServer);
    this.token = token;
    clock = resourceServer.clock();
    sealed =
        new SealedTraffic(
            connection,
            token.claims().subject(),
            resourceServer.relay(),
            resourceServer.shareGroups(),
            resourceServer.decisions(),
            clock);
    rights = rightsOf(token);
    Supplier<Rights> current = () -> rights(resourceServer.clock().millis());
    pruner = new Pruner(this, current, rights);

    keyExchange =
        new KeyExchange(
            connection,
            resourceServer.offers(),
            resourceServer.shareGroups(),
            new GrantedParticipant(resourceServer, current));
  }

  @Override
  KeyExchange keyExchange() {
    return keyExchange;
  }

  @Override
  String principal() {
    return token.claims().subject();
  }

  Policy policy() {
    return token.claims().policy();
  }

  /**
   * Moves the connection, or the session that it resumes, to a token whose possession is proved.
   */
  CompletableFuture<Void> adopt(VerifiedToken proved) {
    Rights next = rightsOf(proved);
    return Subscriptions.of(connection.clientId())
        .thenCompose(
            all -> {
              if (all.stream().anyMatch(Requested::retainAsPublished)) {
                retainsAsPublished = true;
              }
              // It would only hold up the messages of a group that it may no longer be in.
              List<Requested> stale =
                  all.stream()
                      .filter(each -> TopicFilter.isShared(each.filter()) && isRefused(each, next))
                      .toList();
              return Subscriptions.remove(connection.clientId(), stale);
            })
        .thenRun(
            () -> {
              token = proved;
              connection.execute(this::watchToken);
              resourceServer.notices().onNewToken(this);
            });
  }

  /**
   * Decides on CONNECT's hello and Will. Queued messages follow CONNACK at once, so it must wait
   * for the result.
   */
  CompletableFuture<Optional<Refusal>> onConnect(@Nullable String hello) throws RefusedException {
    connection.execute(this::watchToken);
    Message.Will packet = connection.will();
    if (packet == null) {
      return sealed.onConnect(hello, null);
    }
    Rights now = rightsOf(token);
    Refusal refusal =
        packet.topic().equals(Uploads.TOPIC) || ControlTopics.isControl(packet.topic())
            ? Rights.OUT_OF_SCOPE
            : now.refusePublish(packet);
    if (refusal != null) {
      throw RefusedException.notAuthorized(
          refusal.reason(), "the Will Topic is refused: " + refusal.cause());
    }
    Author author = Author.of(token.claims(), true, resourceServer.feed().state());
    ProtectionLevel level = now.levelOf(packet.topic());
    will = new Will(packet.topic(), author, level == ProtectionLevel.PLAIN);
    packet.setAuthor(author.encode());
    packet.keepPlain();
    return switch (level) {
      case PLAIN -> sealed.onConnect(hello, null);
      case SEALED -> sealed.onConnect(hello, packet);
      case E2E -> throw new RefusedException(Rights.NOT_ON_E2E);
    };
  }

  @Override
  void publish(Message.Inbound publish) throws RefusedException {
    String topic = publish.topic();
    if (topic.equals(Uploads.TOPIC)) {
      uploads.take(publish);
      return;
    }
    long now = clock.millis();
    Rights current = rights(now);
    RefusedException.raise(current.ended(now));
    if (topic.equals(SealedMqtt.HELLO_TOPIC)) {
      sealed.onHello(publish);
      return;
    }
    if (ControlTopics.isControl(topic)) {
      keyExchange.onPublish(publish);
      return;
    }
    RefusedException.raise(current.refusePublish(publish));
    boolean isHeartbeat = current.levelOf(topic) == ProtectionLevel.SEALED && publish.isHeartbeat();
    // The broker puts no other message on its disk.
    if ((publish.qos() > 0 || publish.retain()) && !isHeartbeat) {
      publish.setAuthor(publish.retain() ? current.retainedAuthor : current.queuedAuthor);
      resourceServer.sweeper().notice(publish);
    }
    switch (current.levelOf(topic)) {
      case PLAIN -> publish.acceptPlain();
      case SEALED -> sealed.onPublish(publish);
      case E2E -> {
        GrantedParticipant.requireRecord(
            publish, current, connection.isMqtt5() ? Instant.ofEpochMilli(now) : null);
        publish.acceptPlain();
      }
    }
  }

  @Override
  public void onDelivery(Message.Delivery delivery) {
    String topic = delivery.topic();
    long now = clock.millis();
    Rights current = rights(now);
    Refusal ended = current.ended(now);
    if (ended != null) {
      disconnect(null, ended);
      delivery.keepQueued();
      return;
    }
    if (ControlTopics.isControl(topic)) {
      keyExchange.onDelivery(delivery);
      return;
    }
    if (current.deniesDelivery(topic)) {
      decline(delivery, null);
      return;
    }
    Refusal refusal = current.refuseDelivery(topic);
    if (refusal != null) {
      // RFC 9431 section 3.2. Left queued, the message would end every later connection too.
      decline(delivery, refusal);
      pruner.run();
      return;
    }
    Refusal withheld =
        Author.refuse(delivery, retainsAsPublished, resourceServer.feed().state(), clock);
    ProtectionLevel level = current.levelOf(topic);
    if (withheld != null) {
      skip(delivery, withheld);
    } else if (Author.wasForPredecessor(delivery, current.token)) {
      decline(delivery, FOR_PREDECESSOR);
    } else if (delivery.sealedProperty() != null) {
      boolean grantIsOutdated = level != current.token.policy().levelOf(topic);
      if (grantIsOutdated && sealed.hasKey()) {
        disconnect(topic, Rights.POLICY_CHANGED);
        delivery.keepQueued();
      } else if (!(sealed.hasKey() && turnsAway(delivery))) {
        sealed.onDelivery(delivery, current.token.issuedAt());
      }
    } else if (level == ProtectionLevel.PLAIN
        || (level == ProtectionLevel.E2E && E2eRecord.hasHeader(delivery.payload()))) {
      send(delivery);
    } else {
      skip(delivery, PLAINTEXT);
    }
  }

  @Override
  void checkSubscription(Requested requested) throws RefusedException {
    long now = clock.millis();
    Rights current = rights(now);
    RefusedException.raise(current.ended(now));
    if (ControlTopics.isControl(requested.filter())) {
      keyExchange.checkSubscription(requested.filter());
      return;
    }
    require(requested, current);
    if (requested.retainAsPublished()) {
      retainsAsPublished = true;
    }
  }

  /** Notes that CONNECT has asked for notices of queries. Call it before admitting the client. */
  void setWantsNotices() {
    wantsNotices = true;
  }

  @Override
  public void onAdmitted() {
    super.onAdmitted();
    if (wantsNotices) {
      resourceServer.notices().add(this);
    }
  }

  @Override
  public void onPing() {
    long now = clock.millis();
    Refusal ended = rights(now).ended(now);
    if (ended != null) {
      disconnect(null, ended);
    }
  }

  @Override
  boolean isConcerned(Connections.Change change) {
    TokenClaims current = token.claims();
    return change.topics()
        || change.principals().contains(current.subject())
        || change.tokenIds().contains(current.id());
  }

  @Override
  void review() {
    watchToken();
    if (connection.isOpen() && !rights.isWhole()) {
      pruner.run();
    }
  }

  @Override
  public void onLeaving(Runnable proceed) {
    uploads.afterAll(() -> sealed.afterHeldPublishes(proceed));
  }

  @Override
  public void onClosed() {
    super.onClosed();
    resourceServer.notices().forget(this);
    sealed.close();
    cancelReview();
    Will last = will;
    if (last == null) {
      return;
    }
    Refusal refusal = last.author().refuseWill(last.topic(), resourceServer.feed().state(), clock);
    if (refusal != null) {
      withholdWill(last.topic(), refusal);
    } else if (last.plain() && isProtected(last.topic())) {
      withholdWill(last.topic(), PLAINTEXT);
    }
  }

  private void require(Requested requested, Rights under) throws RefusedException {
    Subscription subscription = Subscriptions.parse(requested);
    under.require(subscription, sealed.hasKey());
    // CONNECT alone cannot tell: in MQTT 3.1.1 with a pre-shared key, our client sends what a stock
    // one does.
    if (under.token.lacksGrant() && !readsEnvelopes()) {
      under.requireReadableWithout(
          ProtectionLevel.E2E,
          subscription,
          "these topics are e2e, and the token came without a grant");
    }
  }

  private boolean isRefused(Requested subscription, Rights under) {
    try {
      require(subscription, under);
      return false;
    } catch (RefusedException e) {
      return true;
    }
  }

  /** Disconnects the client if its token is dead, and otherwise sets when to look again. */
  private void watchToken() {
    cancelReview();
    long now = clock.millis();
    Rights current = rights(now);
    long deadline = current.token.expiresAt().plus(TIME_TO_REAUTHENTICATE).toEpochMilli();
    Refusal ended = now >= deadline ? current.ended(now) : current.revoked();
    if (ended != null) {
      disconnect(null, ended);
    } else if (connection.isOpen()) {
      nextReview =
          connection.schedule(
              this::review, Duration.ofMillis(Math.min(deadline, current.changesAtMillis()) - now));
    }
  }

  /** A client that TLS has authenticated renews by uploading a newer token for the same key. */
  private void onUpload(VerifiedToken uploaded) {
    TokenClaims current = token.claims();
    if (uploaded.claims().subject().equals(current.subject())
        && uploaded.claims().confirmation().id().equals(current.confirmation().id())) {
      token = uploaded;
      resourceServer
          .decisions()
          .authenticated(connection.clientId(), uploaded.claims(), Uploads.TOPIC);
      watchToken();
      pruner.run();
    }
  }

  private Rights rights(long nowMillis) {
    Rights known = rights;
    if (known.isCurrent(token, resourceServer.feed().state(), nowMillis)) {
      return known;
    }
    Rights current = rightsOf(token);
    rights = current;
    return current;
  }

  private Rights rightsOf(VerifiedToken held) {
    return new Rights(held, resourceServer.feed().state(), clock.instant());
  }

  private void cancelReview() {
    if (nextReview != null) {
      nextReview.cancel(false);
    }
  }
}
