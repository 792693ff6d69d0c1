package dev.propolis.client.internal;

import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisException;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.Printable;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns messages into packets at their topic's protection level. */
final class Composer {
  private static final int MAX_TOPICS_PER_RUN = 100_000;

  private final Map<String, Long> lastSequences = new HashMap<>();
  private final boolean mqtt311;
  private Bytes run = newRun();

  Composer(boolean mqtt311) {
    this.mqtt311 = mqtt311;
  }

  /** A packet, and the provenance to give it again if it must be sent again. */
  record Composed(Mqtt5Publish packet, @Nullable Provenance provenance) {}

  /**
   * Composes a message.
   *
   * @param waited the time since the application published it, which counts towards its age
   * @param earlier what an earlier attempt gave it, so that subscribers know it for the same one
   */
  Composed publish(
      Message message, Duration waited, Credentials credentials, @Nullable Provenance earlier) {
    if (message.expiry().filter(expiry -> waited.compareTo(expiry) >= 0).isPresent()) {
      throw new PropolisException(
          PropolisException.Kind.EXPIRED, "the message expired before it could be sent", null);
    }
    if (earlier == null && !isSealed(message, credentials)) {
      return new Composed(plain(message, waited), null);
    }
    SealingKey key = credentials.requireSealingKey();
    byte[] payload = message.payload();
    byte[] content = contentOf(message, payload);
    Provenance provenance =
        earlier == null
            ? nextProvenance(message, waited, payload.length == 0, credentials)
            : earlier;
    return new Composed(
        MqttMessages.sealed(
            message, waited, key.sealer().seal(message.topic(), provenance, content)),
        provenance);
  }

  Mqtt5Publish will(Message will, Credentials credentials) {
    if (!isSealed(will, credentials)) {
      return plain(will, Duration.ZERO);
    }
    byte[] payload = will.payload();
    // A Will's expiry runs from a publication that lies in the future, so the envelope has none.
    Provenance provenance =
        new Provenance(
            will.retain(),
            true,
            payload.length == 0,
            credentials.grant().principal(),
            newRun(),
            0,
            credentials.time().earliest(),
            null);
    return MqttMessages.sealed(
        will,
        Duration.ZERO,
        credentials
            .requireSealingKey()
            .sealer()
            .seal(will.topic(), provenance, contentOf(will, payload)));
  }

  private Mqtt5Publish plain(Message message, Duration waited) {
    if (mqtt311 && MqttMessages.needsMqtt5(message)) {
      throw Failures.invalid("MQTT 3.1.1 cannot carry a message's expiry or properties");
    }
    return MqttMessages.plain(message, waited);
  }

  private static boolean isSealed(Message message, Credentials credentials) {
    Policy policy = credentials.grant().policy();
    // The grant gives levels only for the topics that it allows. Any other could be protected, so
    // the message must not leave for the broker to refuse.
    if (!policy.allows(Action.PUBLISH, message.topic())) {
      throw refusal(message, credentials, "", RefusalReason.OUT_OF_SCOPE);
    }
    // The broker refuses this too, but at QoS 0 and in MQTT 3.1.1 no answer would tell the caller.
    if (!credentials.access().limits().permit(message, policy)) {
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
    return switch (policy.levelOf(message.topic())) {
      case PLAIN -> false;
      case SEALED -> true;
      case E2E ->
          throw new PropolisException(
              PropolisException.Kind.PROTECTION_UNAVAILABLE,
              "the topic is e2e, which this client does not support",
              null);
    };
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

  private static byte[] contentOf(Message message, byte[] payload) {
    return Failures.checked(
        "the message", () -> Content.encode(MqttMessages.propertiesOf(message), payload));
  }

  private synchronized Provenance nextProvenance(
      Message message, Duration waited, boolean empty, Credentials credentials) {
    if (lastSequences.size() == MAX_TOPICS_PER_RUN && !lastSequences.containsKey(message.topic())) {
      lastSequences.clear();
      run = newRun();
    }
    Instant sentAt = credentials.time().earliest().minus(waited);
    long sequence = lastSequences.merge(message.topic(), 1L, Long::sum);
    return new Provenance(
        message.retain(),
        false,
        empty,
        credentials.grant().principal(),
        run,
        sequence,
        sentAt,
        message.expiry().map(sentAt::plus).orElse(null));
  }

  private static Bytes newRun() {
    return Bytes.copyOf(Entropy.bytes(Provenance.RUN_SIZE));
  }
}
