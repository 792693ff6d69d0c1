package dev.propolis.extension.internal.ace;

import dev.propolis.extension.internal.Decisions;
import dev.propolis.extension.internal.Decisions.Kind;
import dev.propolis.extension.internal.broker.Connection;
import dev.propolis.extension.internal.broker.Message;
import dev.propolis.extension.internal.broker.PacketGuard;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.extension.internal.sealed.SealedTraffic;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.ace.VerifiedToken;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Clock;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Holds every packet of one connection to its token (RFC 9431 sections 3 and 4). */
final class ClientGuard implements PacketGuard {
  static final Refusal EXPIRED = Refusal.notAuthorized("the token has expired");

  private static final String OUT_OF_SCOPE = "the token's scope does not cover the topic";
  private static final String NO_E2E = "this broker does not carry e2e topics";

  private final Connection connection;
  private final SealedTraffic sealed;
  private final Decisions decisions;
  private final Clock clock;
  private final Runnable onClosed;
  private volatile VerifiedToken token;

  ClientGuard(
      Connection connection,
      VerifiedToken token,
      SealedTraffic sealed,
      Decisions decisions,
      Clock clock,
      Runnable onClosed) {
    this.connection = connection;
    this.token = token;
    this.sealed = sealed;
    this.decisions = decisions;
    this.clock = clock;
    this.onClosed = onClosed;
  }

  static boolean hasExpired(VerifiedToken token, Clock clock) {
    return clock.millis() >= token.claims().expiresAt().toEpochMilli();
  }

  String principal() {
    return token.claims().subject();
  }

  /** Moves the connection to a token whose possession has been proved. */
  CompletableFuture<Void> adopt(VerifiedToken proved) {
    return SharedSubscriptions.leave(
            connection.clientId(), subscription -> refuse(subscription, proved) != null)
        .thenRun(() -> token = proved);
  }

  /**
   * Settles CONNECT's hello and Will. Queued messages follow CONNACK at once, so it must wait for
   * the result.
   */
  CompletableFuture<Optional<Refusal>> settle(@Nullable String hello, Message.@Nullable Will will)
      throws RefusedException {
    if (will == null) {
      return sealed.settle(hello, null);
    }
    if (!policy().allows(Action.PUBLISH, will.topic())) {
      throw RefusedException.notAuthorized("the token's scope does not cover the Will Topic");
    }
    will.keepPlain();
    return switch (policy().levelOf(will.topic())) {
      case PLAIN -> sealed.settle(hello, null);
      case SEALED -> sealed.settle(hello, will);
      case E2E -> throw RefusedException.notAuthorized(NO_E2E);
    };
  }

  @Override
  public void onPublish(Message.Inbound publish) {
    String topic = publish.topic();
    Policy policy = policy();
    try {
      if (hasExpired(token, clock)) {
        throw RefusedException.notAuthorized(EXPIRED.cause());
      }
      if (topic.equals(SealedMqtt.HELLO_TOPIC)) {
        sealed.onHello(publish);
        return;
      }
      if (!policy.allows(Action.PUBLISH, topic)) {
        throw RefusedException.notAuthorized(OUT_OF_SCOPE);
      }
      switch (policy.levelOf(topic)) {
        case PLAIN -> publish.acceptPlain();
        case SEALED -> sealed.onPublish(publish);
        case E2E -> throw RefusedException.notAuthorized(NO_E2E);
      }
    } catch (RefusedException e) {
      decisions.record(Kind.PUBLISH_REFUSED, connection.clientId(), topic, e.refusal().cause());
      publish.refuse(e.refusal());
    }
  }

  @Override
  public void onDelivery(Message.Delivery delivery) {
    String topic = delivery.topic();
    Policy policy = policy();
    if (hasExpired(token, clock)) {
      disconnect(null, EXPIRED);
      delivery.keepQueued();
    } else if (policy.denies(Action.SUBSCRIBE, topic)) {
      decisions.count(Kind.DELIVERY_SKIPPED);
      delivery.skip();
    } else if (!policy.allows(Action.SUBSCRIBE, topic)) {
      // RFC 9431 section 3.2. Left queued, the message would end every later connection too.
      disconnect(topic, Refusal.notAuthorized(OUT_OF_SCOPE));
      delivery.skip();
    } else if (delivery.mark() != null) {
      sealed.onDelivery(delivery, token.claims().issuedAt());
    } else if (policy.levelOf(topic) == ProtectionLevel.PLAIN) {
      delivery.send();
    } else {
      decisions.record(
          Kind.DELIVERY_SKIPPED,
          connection.clientId(),
          topic,
          "it is plaintext on a protected topic");
      delivery.skip();
    }
  }

  @Override
  public @Nullable String refuseSubscription(String subscription) {
    return refuse(subscription, token);
  }

  private @Nullable String refuse(String subscription, VerifiedToken under) {
    String cause = causeToRefuse(subscription, under);
    if (cause != null) {
      decisions.record(Kind.SUBSCRIBE_REFUSED, connection.clientId(), subscription, cause);
    }
    return cause;
  }

  private @Nullable String causeToRefuse(String subscription, VerifiedToken under) {
    if (hasExpired(under, clock)) {
      return EXPIRED.cause();
    }
    TopicFilter filter;
    try {
      filter = TopicFilter.ofSubscription(subscription);
    } catch (FormatException e) {
      return e.getMessage();
    }
    Policy policy = under.claims().policy();
    if (!policy.allowsSubscription(filter)) {
      return "the token's scope does not cover the filter";
    }
    if (TopicFilter.isShared(subscription) && wouldSkipSome(policy, filter)) {
      return "a member of a share group must be able to read every topic of its filter";
    }
    // A subscription that could only ever stay silent is not acknowledged as granted.
    for (Protection protection : policy.protections()) {
      if (protection.filter().covers(filter)) {
        if (protection.level() == ProtectionLevel.E2E) {
          return NO_E2E;
        }
        return sealed.hasKey()
            ? null
            : "these topics are sealed, and the connection has sent no hello";
      }
    }
    return null;
  }

  private boolean wouldSkipSome(Policy policy, TopicFilter filter) {
    return !policy.allowsSharedSubscription(filter)
        || (!sealed.hasKey() && policy.touches(filter, ProtectionLevel.SEALED));
  }

  @Override
  public void onPing() {
    if (hasExpired(token, clock)) {
      disconnect(null, EXPIRED);
    }
  }

  @Override
  public void onLeaving(Runnable proceed) {
    sealed.afterHeldPublishes(proceed);
  }

  @Override
  public void onClosed() {
    onClosed.run();
    sealed.close();
  }

  private Policy policy() {
    return token.claims().policy();
  }

  private void disconnect(@Nullable String topic, Refusal refusal) {
    decisions.record(Kind.DISCONNECTED, connection.clientId(), topic, refusal.cause());
    connection.disconnect(refusal);
  }
}
