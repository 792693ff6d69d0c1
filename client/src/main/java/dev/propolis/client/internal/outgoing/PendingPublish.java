package dev.propolis.client.internal.outgoing;

import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisException;
import dev.propolis.client.Qos;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.wire.Printable;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A publish that has not completed, and what decides whether it is tried again. */
final class PendingPublish {
  private static final int MAX_RESEALS = 3;
  private static final int MAX_LOSSES = 3;
  private static final Set<RefusalReason> CURED_BY_A_NEW_TOKEN =
      Set.of(RefusalReason.OUT_OF_SCOPE, RefusalReason.OVER_LIMIT, RefusalReason.POLICY_CHANGED);
  // The broker's clock and the relay's can each reach a grant's end a moment before ours does.
  private static final Set<RefusalReason> CREDENTIALS_HAVE_ENDED =
      Set.of(RefusalReason.TOKEN_EXPIRED, RefusalReason.STALE_KEY);

  /** What becomes of a publish that has failed. */
  enum Next {
    SEND_AGAIN,
    RENEW_FIRST,
    /** Nothing more can be sent under these credentials, however long the next ones take. */
    AWAIT_CREDENTIALS,
    FAIL
  }

  final long id;
  final Message message;
  final Function<Mqtt5Publish, CompletableFuture<?>> sender;
  final CompletableFuture<Void> done = new CompletableFuture<>();

  /** Why it waits for a new token, and what it fails with if none comes. */
  @Nullable PropolisException refusal;

  /** Why it last failed before it could leave, as opposed to what the broker has said. */
  @Nullable PropolisException ownFailure;

  /** Whether it has had the one renewal that a publish may cause or wait for. */
  boolean renewed;

  /** Why the broker has refused a key that went ahead of it, so that its own success is none. */
  @Nullable PropolisException keyRefusal;

  private final boolean heartbeat;
  private final long addedAtNanos = System.nanoTime();
  private Composer.@Nullable Numbering numbering;
  private int reseals;
  private int losses;
  private int lossesAlone;

  PendingPublish(
      long id,
      Message message,
      Function<Mqtt5Publish, CompletableFuture<?>> sender,
      boolean heartbeat) {
    this.heartbeat = heartbeat;
    this.sender = sender;
    this.id = id;
    this.message = message;
  }

  Composer.Step compose(Composer composer, Credentials credentials) {
    Composer.Step step =
        heartbeat
            ? composer.heartbeat(message, false, credentials, numbering)
            : composer.publish(
                message,
                Duration.ofNanos(System.nanoTime() - addedAtNanos),
                credentials,
                numbering);
    numbering = step.numbering();
    return step;
  }

  /** An MQTT 3.1.1 broker refuses a message by closing the connection, as a network fault does. */
  void onUnexplainedLoss(boolean aloneInFlight) {
    losses++;
    lossesAlone += aloneInFlight ? 1 : 0;
  }

  /** Whether it should travel alone, so that it shows whether it is what the broker refuses. */
  boolean isSuspect() {
    return losses > 0;
  }

  boolean isProtected() {
    return numbering != null;
  }

  /** Whether the very packet that was sent may be sent again under {@code policy}. */
  boolean mayBeResent(Policy policy) {
    String topic = message.topic();
    return losses < MAX_LOSSES
        && (isProtected()
            || (policy.allows(Action.PUBLISH, topic)
                && policy.levelOf(topic) == ProtectionLevel.PLAIN));
  }

  Next after(PropolisException failure) {
    boolean sealed = isProtected();
    if (failure.kind() == PropolisException.Kind.CONNECTION) {
      // The broker may have it. Subscribers drop a second copy of a protected message, and QoS 1
      // allows one.
      boolean harmless =
          message.qos() == Qos.AT_LEAST_ONCE || (sealed && message.qos() == Qos.EXACTLY_ONCE);
      return harmless && lossesAlone < MAX_LOSSES ? Next.SEND_AGAIN : Next.FAIL;
    } else if (!renewed && Failures.isFor(failure, CURED_BY_A_NEW_TOKEN)) {
      renewed = true;
      return Next.RENEW_FIRST;
    }
    boolean keyIsLost =
        sealed && failure.reasonCode().orElse(0) == Failures.IMPLEMENTATION_SPECIFIC_ERROR;
    if (keyIsLost && ++reseals <= MAX_RESEALS) {
      return Next.SEND_AGAIN;
    } else if (!renewed && Failures.isFor(failure, CREDENTIALS_HAVE_ENDED)) {
      renewed = true;
      return Next.AWAIT_CREDENTIALS;
    }
    return Next.FAIL;
  }

  /** Returns a failure of sending as the caller gets it. */
  PropolisException explain(PropolisException failure) {
    String action = "cannot publish to " + Printable.of(message.topic());
    return lossesAlone < MAX_LOSSES
        ? Failures.during(action, failure)
        : new PropolisException(
            PropolisException.Kind.REFUSED,
            action
                + ": the connection ended each time that the message was sent, which is how an MQTT 3.1.1 broker refuses one",
            failure);
  }
}
