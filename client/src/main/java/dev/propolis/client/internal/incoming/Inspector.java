package dev.propolis.client.internal.incoming;

import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import dev.propolis.client.ClientEvent.Kind;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisException;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.e2e.Opened;
import dev.propolis.client.internal.e2e.Reading;
import dev.propolis.client.internal.replay.Sharing;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.support.MqttMessages;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.Envelope;
import dev.propolis.protocol.internal.sealed.EnvelopeOpener;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.stream.StreamPosition;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** Decides whether a packet from the broker, which is not trusted, may reach the application. */
public record Inspector(
    Function<Bytes, Optional<EnvelopeOpener>> keys,
    Reading e2e,
    ReplayGuard replays,
    Events events,
    Acknowledgements acknowledgements) {
  static final String NO_KEY = "it is sealed under a key that this client does not have";

  /**
   * Returns the message, or reports why not.
   *
   * @param keep is given an e2e record whose key is missing, and says whether it is kept, here or
   *     for another member of its share group
   */
  Optional<ReceivedMessage> inspect(
      Mqtt5Publish packet, Credentials credentials, Sharing sharing, BooleanSupplier keep) {
    String topic = packet.getTopic().toString();
    Policy policy = credentials.grant().policy();
    try {
      // The grant gives levels only for the topics that it allows.
      if (!policy.allows(Action.SUBSCRIBE, topic)) {
        throw new Dropped(Kind.FORGED, "the grant does not cover the topic");
      }
      ProtectionLevel level = policy.levelOf(topic);

      byte[] payload = packet.getPayloadAsBytes();
      // A message that was queued before its topic became plain is still protected.
      if (level == ProtectionLevel.E2E
          || (level == ProtectionLevel.PLAIN && e2e.hasKeyFor(topic, payload))) {
        Optional<Opened> opened = e2e.open(topic, payload, credentials);
        if (opened.isEmpty() && keep.getAsBoolean()) {
          return Optional.empty();
        }
        return Optional.of(
            admit(
                packet,
                ProtectionLevel.E2E,
                opened.orElseThrow(Inspector::noKey),
                credentials,
                sharing));
      }
      if (MqttMessages.hasSealedProperty(packet)) {
        return Optional.of(
            admit(packet, ProtectionLevel.SEALED, unseal(topic, payload), credentials, sharing));
      }
      if (level != ProtectionLevel.PLAIN) {
        throw new Dropped(
            Kind.FORGED, "the topic is " + level.label() + ", and the message is not");
      }
      return Optional.of(plain(packet, payload));
    } catch (Dropped e) {
      events.aboutMessage(e.kind, topic, String.valueOf(e.getMessage()));
    } catch (NotAuthenticException e) {
      events.aboutMessage(Kind.FORGED, topic, String.valueOf(e.getMessage()));
    } catch (FormatException | PropolisException e) {
      events.aboutMessage(Kind.UNREADABLE, topic, String.valueOf(e.getMessage()));
    }
    return Optional.empty();
  }

  private ReceivedMessage plain(Mqtt5Publish packet, byte[] payload) {
    OptionalLong expiry = packet.getMessageExpiryInterval();
    Message message =
        MqttMessages.received(
            packet,
            payload,
            MqttMessages.propertiesOf(packet),
            expiry.isPresent() ? Duration.ofSeconds(expiry.getAsLong()) : null);
    return new Received(message, ProtectionLevel.PLAIN, null, packet, acknowledgements);
  }

  private Opened unseal(String topic, byte[] payload)
      throws Dropped, FormatException, NotAuthenticException {
    Envelope envelope = Envelope.parse(payload, Leg.DOWN);
    EnvelopeOpener opener = keys.apply(envelope.keyId()).orElseThrow(Inspector::noKey);
    Opened opened = Opened.unseal(opener, topic, envelope);
    if (StreamPosition.parse(opened.content().positions()).stream()
        .anyMatch(StreamPosition::heartbeat)) {
      throw new Dropped(Kind.FORGED, "it is a heartbeat, which is for queries alone");
    }
    return opened;
  }

  private static Dropped noKey() {
    return new Dropped(Kind.UNREADABLE, NO_KEY);
  }

  private ReceivedMessage admit(
      Mqtt5Publish packet,
      ProtectionLevel level,
      Opened opened,
      Credentials credentials,
      Sharing sharing)
      throws Dropped {
    Instant now = credentials.time().earliest();
    Content content = opened.content();
    Provenance provenance = opened.provenance();

    Instant expiresAt = provenance.expiresAt();
    if (expiresAt != null && !now.isBefore(expiresAt)) {
      throw new Dropped(Kind.TOO_OLD, "it has expired");
    }
    replays.check(packet, opened, credentials, sharing);
    Message message =
        MqttMessages.received(
            packet,
            content.payload(),
            content.properties(),
            expiresAt == null ? null : Duration.between(now, expiresAt));
    return new Received(message, level, provenance, packet, acknowledgements);
  }
}
