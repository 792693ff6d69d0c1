package dev.propolis.proxy.internal.device;

import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.publish.puback.Mqtt5PubAckReasonCode;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.SerialExecutor;
import dev.propolis.client.internal.support.Window;
import dev.propolis.proxy.internal.status.Status;
import io.netty.handler.codec.mqtt.MqttFixedHeader;
import io.netty.handler.codec.mqtt.MqttMessageType;
import io.netty.handler.codec.mqtt.MqttProperties.MqttPropertyType;
import io.netty.handler.codec.mqtt.MqttPublishVariableHeader;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A device's messages on their way to the broker. Each is acknowledged, in order, once the broker
 * has.
 */
final class Publishes {

  static final int TOPIC_ALIASES = 32;

  /**
   * More than a broker's usual ten, which some clients ignore and get away with where answers are
   * quicker.
   */
  static final int RECEIVE_MAXIMUM = 128;

  private static final int MAX_UNANSWERED = 1024;

  /** A PUBLISH whose bytes have been copied out of the network's buffer. */
  @SuppressWarnings("ArrayRecordComponent") // It only carries the array to the message.
  record Packet(MqttFixedHeader fixed, MqttPublishVariableHeader header, byte[] payload) {
    int qos() {
      return fixed.qosLevel().value();
    }

    @Override
    public String toString() {
      return "Packet[redacted]";
    }
  }

  private final Upstream upstream;
  private final Answers answers;
  private final boolean mqtt5;

  private final BooleanSupplier notReading;
  private final Consumer<Throwable> onFailure;
  private final Status status;
  private final Window unanswered = new Window(MAX_UNANSWERED);
  private final Executor releases = new SerialExecutor();

  /** From PUBLISH to our last answer. */
  private final Set<Integer> inFlight = ConcurrentHashMap.newKeySet();

  /**
   * Those that the broker has received and not been told to release. Only {@code releases} uses it.
   */
  private final Set<Integer> unreleased = new LinkedHashSet<>();

  // Only the caller of take() uses these two.
  private final Map<Long, String> aliases = new HashMap<>();
  private CompletableFuture<?> lastAnswer = CompletableFuture.completedFuture(null);
  private volatile boolean leaving;

  Publishes(
      Upstream upstream,
      Answers answers,
      boolean mqtt5,
      BooleanSupplier notReading,
      Consumer<Throwable> onFailure,
      Status status) {
    this.upstream = upstream;
    this.answers = answers;
    this.mqtt5 = mqtt5;
    this.notReading = notReading;
    this.onFailure = onFailure;
    this.status = status;
  }

  /** Counts a PUBLISH as it is read. Returns false for a repeat of one that is still on its way. */
  boolean admit(Packet packet) {
    int id = packet.header().packetId();
    if (packet.qos() == 0 || inFlight.add(id)) {
      if (mqtt5 && inFlight.size() > RECEIVE_MAXIMUM) {
        throw new Refusal(
            Refusal.RECEIVE_MAXIMUM_EXCEEDED,
            "more than " + RECEIVE_MAXIMUM + " messages are unacknowledged");
      }
      return true;
    }
    // MQTT 3.1.1 lets a client repeat itself when an answer is slow.
    releases.execute(
        () -> {
          if (unreleased.contains(id) || upstream.releasedIds().contains(id)) {
            answers.reply(MqttMessageType.PUBREC, id, 0, null);
          }
        });
    return false;
  }

  /** Passes the message on. The future completes when it has been answered, or never will be. */
  CompletableFuture<?> take(Packet packet) {
    int id = packet.header().packetId();
    PacketProperties properties = new PacketProperties(packet.header().properties());
    Message message =
        Messages.of(
            topicOf(packet, properties),
            packet.payload(),
            packet.qos(),
            packet.fixed().isRetain(),
            properties);
    Runnable leave = unanswered.enter(message.payloadSize());
    AtomicInteger reasonCode = new AtomicInteger();
    boolean repeat = packet.qos() == 2 && upstream.releasedIds().contains(id);
    CompletableFuture<Void> sent =
        repeat
            ? CompletableFuture.completedFuture(null)
            : upstream
                .session()
                .publish(message, composed -> send(composed, packet).thenAccept(reasonCode::set));
    int qos = packet.qos();
    lastAnswer =
        lastAnswer.thenCombineAsync(
            sent.handle((done, failure) -> Optional.ofNullable(failure)),
            (earlier, failure) -> {
              try {
                answer(qos, id, reasonCode.get(), failure.orElse(null));
              } finally {
                leave.run();
              }
              return null;
            },
            releases);
    return lastAnswer;
  }

  /** Takes the device's PUBREL, which may be for a message of an earlier connection. */
  void onRelease(int id) {
    releases.execute(
        () -> {
          unreleased.remove(id);
          var unused =
              upstream
                  .broker()
                  .release(id)
                  .thenAcceptAsync(
                      code -> {
                        try {
                          boolean releasedAhead = upstream.releasedIds().contains(id);
                          upstream.releasedIds().remove(id);
                          inFlight.remove(id);
                          answers.reply(
                              MqttMessageType.PUBCOMP, id, releasedAhead ? 0 : code, null);
                        } catch (IOException e) {
                          onFailure.accept(e);
                        }
                      },
                      releases);
        });
  }

  /**
   * The device's PUBRELs can no longer be read, and the broker takes no more messages without them.
   */
  void onPaused() {
    releases.execute(this::releaseAhead);
  }

  /** Blocks until every message has been answered, or the session has ended. */
  void drain() {
    leaving = true;
    // The device may have missed a PUBREC. Its repeat must end here, since a query sees a message
    // before the broker drops it, and would count one that is sealed anew.
    onPaused();
    unanswered.awaitEmpty();
    // The session's files must be left alone once it has been handed on.
    CompletableFuture.runAsync(() -> {}, releases).join();
  }

  private CompletableFuture<Integer> send(Mqtt5Publish composed, Packet packet) {
    boolean duplicate = packet.fixed().isDup();
    // The broker drops it if it has the first, and does not say so.
    if (duplicate && packet.qos() == 2) {
      upstream.session().endRun(composed.getTopic().toString());
    }
    return upstream.broker().publish(composed, packet.header().packetId(), duplicate);
  }

  private void answer(int qos, int id, int reasonCode, @Nullable Throwable failure) {
    if (failure != null && Refusal.isLoss(failure)) {
      onFailure.accept(failure);
      return;
    }
    // A broker acknowledges a message that expires before it can be delivered, too.
    Refusal refusal =
        failure == null || Failures.translate(failure).kind() == PropolisException.Kind.EXPIRED
            ? null
            : Refusal.of(failure);
    int code = refusal == null ? reasonCode : refusal.codeIn(Mqtt5PubAckReasonCode::fromCode);
    status.onPublish(code);
    if (refusal != null && (qos == 0 || !mqtt5)) {
      // MQTT has no other way to refuse these.
      onFailure.accept(refusal);
      return;
    } else if (refusal != null) {
      status.log(upstream.clientId(), refusal.reason());
    }
    if (qos == 2 && refusal == null) {
      unreleased.add(id);
    } else {
      inFlight.remove(id);
    }
    if (qos > 0) {
      answers.reply(qos == 1 ? MqttMessageType.PUBACK : MqttMessageType.PUBREC, id, code, refusal);
    }
    if (leaving || notReading.getAsBoolean()) {
      releaseAhead();
    }
  }

  private void releaseAhead() {
    if (unreleased.isEmpty()) {
      return;
    }
    try {
      upstream.releasedIds().addAll(unreleased);
      for (int id : unreleased) {
        var unused = upstream.broker().release(id);
      }
      unreleased.clear();
    } catch (IOException e) {
      onFailure.accept(e);
    }
  }

  /** MQTT 5 section 3.3.2.3.4. */
  private String topicOf(Packet packet, PacketProperties properties) {
    String topic = packet.header().topicName();
    OptionalLong alias = properties.number(MqttPropertyType.TOPIC_ALIAS);
    if (alias.isEmpty()) {
      return topic;
    }
    if (alias.getAsLong() < 1 || alias.getAsLong() > TOPIC_ALIASES) {
      throw new Refusal(
          Refusal.INVALID_TOPIC_ALIAS, "a Topic Alias must be from 1 to " + TOPIC_ALIASES);
    }
    if (!topic.isEmpty()) {
      aliases.put(alias.getAsLong(), topic);
    }
    return Optional.ofNullable(aliases.get(alias.getAsLong()))
        .orElseThrow(() -> new Refusal(Refusal.PROTOCOL_ERROR, "the Topic Alias has no topic yet"));
  }
}
