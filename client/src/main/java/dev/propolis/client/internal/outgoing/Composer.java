package dev.propolis.client.internal.outgoing;

import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.credentials.AccessToken;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.SealingKey;
import dev.propolis.client.internal.e2e.Delivery;
import dev.propolis.client.internal.e2e.Publishing;
import dev.propolis.client.internal.queries.Placement;
import dev.propolis.client.internal.queries.Sources;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.MqttMessages;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.e2e.Draft;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.Printable;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns messages into packets at their topic's protection level. */
public final class Composer {
  private static final int MAX_TOPICS_PER_RUN = 100_000;

  private final Map<String, Long> lastSequences = new HashMap<>();

  /** Of the topics that have left {@link #run}. */
  private final Map<String, Bytes> laterRuns = new HashMap<>();

  private final boolean mqtt311;
  private final Publishing e2e;
  private final Sources sources;
  private Bytes run = newRun();
  private long lastWill;
  private volatile @Nullable String willTopic;

  public Composer(boolean mqtt311, Publishing e2e, Sources sources) {
    this.sources = sources;
    this.e2e = e2e;
    this.mqtt311 = mqtt311;
  }

  /**
   * What an attempt has given a protected message, so that subscribers know a later one for the
   * same.
   */
  record Numbering(ProtectionLevel level, Provenance provenance, @Nullable Placement placement) {
    /** Readers hold the time against the grant that the message is sealed under. */
    Numbering again(Credentials credentials) {
      return at(credentials.time().estimate(), placement);
    }

    private Numbering at(Instant now, @Nullable Placement placed) {
      return new Numbering(
          level, provenance.at(placed == null ? now : placed.sendTime(now)), placed);
    }

    private byte[] seal(String topic, Content content, SealingKey key) {
      return key.sealer()
          .seal(topic, provenance, placement == null ? content : placement.addTo(content));
    }
  }

  /** The next step in sending a message. */
  sealed interface Step {
    @Nullable Numbering numbering();

    /** Send the message. */
    record Ready(Mqtt5Publish packet, @Nullable Numbering numbering) implements Step {}

    /** Sign the record, with any others that can leave with it, and send it. */
    record ToSign(Draft draft, Function<byte[], Mqtt5Publish> packetOf, Numbering numbering)
        implements Step {}

    /** Send this key, and then ask again. */
    record KeyFirst(Delivery delivery, Numbering numbering) implements Step {}

    /** Ask again when the subscribers' offers, or a stream's past, have come. All topics wait. */
    record AwaitInLine(CompletableFuture<?> arrived, @Nullable Numbering numbering)
        implements Step {}

    /** Ask again when the server may have renewed an offer. Other topics need not wait. */
    record AwaitRenewal(CompletableFuture<?> asked, @Nullable Numbering numbering)
        implements Step {}
  }

  /**
   * Composes a message.
   *
   * @param waited the time since the application published it, which counts towards its expiry
   */
  Step publish(
      Message message, Duration waited, Credentials credentials, @Nullable Numbering earlier) {
    if (message.expiry().filter(expiry -> waited.compareTo(expiry) >= 0).isPresent()) {
      throw new PropolisException(
          PropolisException.Kind.EXPIRED, "the message expired before it could be sent", null);
    }
    // What has once been protected is never sent plain.
    ProtectionLevel level = earlier == null ? levelOf(message, credentials) : earlier.level();
    if (level == ProtectionLevel.PLAIN) {
      return new Step.Ready(plain(message, waited), null);
    }
    if (level == ProtectionLevel.E2E) {
      return endToEnd(message, waited, credentials, earlier);
    }
    SealingKey key = credentials.requireSealingKey();
    byte[] payload = message.payload();
    Content content = contentOf(message, payload);
    Numbering numbering;
    if (earlier == null) {
      CompletableFuture<?> past = sources.prepare(message, payload);
      if (past != null) {
        return new Step.AwaitInLine(past, null);
      }
      numbering =
          nextNumbering(
              level, message, waited, message.retain() && payload.length == 0, credentials);
      Instant now = numbering.provenance().sentAt();
      numbering = numbering.at(now, sources.place(message, content, now.toEpochMilli()));
    } else {
      numbering = earlier.again(credentials);
    }
    return new Step.Ready(
        MqttMessages.sealed(message, waited, numbering.seal(message.topic(), content, key)),
        numbering);
  }

  /** Composes a heartbeat. It takes none of its topic's numbers, which subscribers would miss. */
  Step.Ready heartbeat(
      Message message, boolean stops, Credentials credentials, @Nullable Numbering earlier) {
    ProtectionLevel level = levelOf(message, credentials);
    SealingKey key = credentials.requireSealingKey();
    Numbering numbering;
    if (earlier == null) {
      Instant now = credentials.time().estimate();
      Placement placement = sources.placeHeartbeat(message.topic(), now.toEpochMilli(), stops);
      if (placement == null) {
        throw Failures.invalid("the run has stopped since the heartbeat was due");
      }
      numbering =
          new Numbering(
                  level,
                  new Provenance(
                      false, false, false, credentials.grant().principal(), newRun(), 1, now, null),
                  null)
              .at(now, placement);
    } else {
      numbering = earlier.again(credentials);
    }
    return new Step.Ready(
        MqttMessages.sealed(
                message, Duration.ZERO, numbering.seal(message.topic(), Content.EMPTY, key))
            .extend()
            .userProperties(
                MqttMessages.toMqtt(List.of(Map.entry(SealedMqtt.HEARTBEAT_PROPERTY, "1"))))
            .build(),
        numbering);
  }

  private Step endToEnd(
      Message message, Duration waited, Credentials credentials, @Nullable Numbering earlier) {
    if (message.retain()) {
      throw notOnE2e("a retained message");
    }
    if (earlier != null && levelOf(message, credentials) != ProtectionLevel.E2E) {
      throw new PropolisException(
          PropolisException.Kind.PROTECTION_UNAVAILABLE,
          "the topic ceased to be e2e while the message was being sent",
          null);
    }
    byte[] payload = message.payload();
    // A message that is too large must fail before it has used up a sequence number.
    Content content = earlier == null ? contentOf(message, payload) : null;
    CompletableFuture<?> offers = e2e.awaitOffers(credentials);
    if (offers != null) {
      return new Step.AwaitInLine(offers, earlier);
    }
    CompletableFuture<?> renewal = e2e.review(message.topic(), credentials);
    if (renewal != null) {
      return new Step.AwaitRenewal(renewal, earlier);
    }
    Numbering numbering =
        earlier == null
            ? nextNumbering(ProtectionLevel.E2E, message, waited, false, credentials)
            : earlier.again(credentials);
    Delivery delivery = e2e.nextDelivery(message.topic(), numbering.provenance(), credentials);
    if (delivery != null) {
      return new Step.KeyFirst(delivery, numbering);
    }
    Draft draft =
        e2e.seal(
            message.topic(),
            numbering.provenance(),
            content == null ? contentOf(message, payload) : content);
    Function<byte[], Mqtt5Publish> packetOf =
        record -> MqttMessages.sealed(message, waited, record);
    return draft.needsSignature()
        ? new Step.ToSign(draft, packetOf, numbering)
        : new Step.Ready(packetOf.apply(draft.finish()), numbering);
  }

  private static PropolisException notOnE2e(String what) {
    return new PropolisException(
        PropolisException.Kind.PROTECTION_UNAVAILABLE,
        "an e2e topic cannot have "
            + what
            + ", since later subscribers would have no key for it; use a sealed topic",
        null);
  }

  public Mqtt5Publish will(Message will, Credentials credentials) {
    ProtectionLevel level = levelOf(will, credentials);
    if (level == ProtectionLevel.PLAIN) {
      return plain(will, Duration.ZERO);
    } else if (level == ProtectionLevel.E2E) {
      throw notOnE2e("a Will");
    }
    byte[] payload = will.payload();
    willTopic = will.topic();
    Provenance provenance = nextWill(will.retain(), payload.length == 0, credentials);
    return MqttMessages.sealed(
        will,
        Duration.ZERO,
        credentials
            .requireSealingKey()
            .sealer()
            .seal(will.topic(), provenance, contentOf(will, payload)));
  }

  /**
   * Numbers the topic's next messages afresh, so that the last one leaves no gap if it never
   * arrives. Not on the Will's topic: only their common run shows that the Will is the later.
   */
  synchronized void endRun(String topic) {
    if (!topic.equals(willTopic) && lastSequences.replace(topic, 0L) != null) {
      laterRuns.put(topic, newRun());
    }
  }

  private Mqtt5Publish plain(Message message, Duration waited) {
    if (mqtt311 && message.utf8Payload()) {
      throw Failures.invalid("MQTT 3.1.1 cannot carry the Payload Format Indicator");
    }
    if (mqtt311 && MqttMessages.needsMqtt5(message)) {
      throw Failures.invalid("MQTT 3.1.1 cannot carry a message's expiry or properties");
    }
    return MqttMessages.plain(message, waited);
  }

  private static ProtectionLevel levelOf(Message message, Credentials credentials) {
    if (ControlTopics.isControl(message.topic())) {
      throw Failures.invalid("the topics under " + ControlTopics.PREFIX + " are reserved");
    }
    Policy policy = credentials.grant().policy();
    // The grant gives levels only for the topics that it allows. Any other could be protected, so
    // the message must not leave for the broker to refuse.
    if (!policy.allows(Action.PUBLISH, message.topic())) {
      throw refusal(message, credentials, "", RefusalReason.OUT_OF_SCOPE);
    }
    // The broker refuses this too, but at QoS 0 and in MQTT 3.1.1 no answer would tell the caller.
    AccessToken token = credentials.access();
    if (token != null && !token.limits().permit(message, policy)) {
      String how =
          " at QoS "
              + MqttMessages.toMqtt(message.qos()).getCode()
              + (message.retain() ? ", retained" : "");
      throw refusal(message, credentials, how, RefusalReason.OVER_LIMIT);
    }
    if (message.sealedOnly() && policy.levelOf(message.topic()) != ProtectionLevel.SEALED) {
      throw new PropolisException(
          PropolisException.Kind.PROTECTION_UNAVAILABLE,
          "the topic " + Printable.of(message.topic()) + " is not sealed",
          null);
    }
    if (message.protectedOnly() && policy.levelOf(message.topic()) == ProtectionLevel.PLAIN) {
      throw new PropolisException(
          PropolisException.Kind.PROTECTION_UNAVAILABLE,
          "the topic " + Printable.of(message.topic()) + " is not sealed or e2e",
          null);
    }
    return policy.levelOf(message.topic());
  }

  private static PropolisException refusal(
      Message message, Credentials credentials, String how, RefusalReason reason) {
    return new PropolisException(
        PropolisException.Kind.REFUSED,
        credentials.grant().principal()
            + " is not authorized to publish to "
            + Printable.of(message.topic())
            + how,
        Failures.NOT_AUTHORIZED,
        reason.label());
  }

  private static Content contentOf(Message message, byte[] payload) {
    return Failures.checked(
        "the message", () -> Content.of(MqttMessages.propertiesOf(message), payload));
  }

  private synchronized Numbering nextNumbering(
      ProtectionLevel level,
      Message message,
      Duration waited,
      boolean empty,
      Credentials credentials) {
    if (lastSequences.size() == MAX_TOPICS_PER_RUN && !lastSequences.containsKey(message.topic())) {
      lastSequences.clear();
      laterRuns.clear();
      run = newRun();
    }
    // Dated by its call, a message that has waited out an outage could pass for a replay, or for
    // older than a subscriber's right.
    Instant sentAt = credentials.time().estimate();
    long sequence = lastSequences.merge(message.topic(), 1L, Long::sum);
    return new Numbering(
        level,
        new Provenance(
            message.retain(),
            false,
            empty,
            credentials.grant().principal(),
            laterRuns.getOrDefault(message.topic(), run),
            sequence,
            sentAt,
            message.expiry().map(sentAt.minus(waited)::plus).orElse(null)),
        null);
  }

  /** A Will's expiry runs from a publication that lies in the future, so the envelope has none. */
  private synchronized Provenance nextWill(boolean retain, boolean empty, Credentials credentials) {
    return new Provenance(
        retain,
        true,
        retain && empty,
        credentials.grant().principal(),
        run,
        ++lastWill,
        credentials.time().estimate(),
        null);
  }

  private static Bytes newRun() {
    return Bytes.copyOf(Entropy.bytes(Provenance.RUN_SIZE));
  }
}
