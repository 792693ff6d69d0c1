package dev.propolis.client.internal.incoming;

import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import dev.propolis.client.Message;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.sealed.Provenance;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** A {@link ReceivedMessage}. It has a provenance unless it is plain. */
public record Received(
    Message message,
    ProtectionLevel protection,
    @Nullable Provenance provenance,
    Mqtt5Publish packet,
    Acknowledgements acknowledgements)
    implements ReceivedMessage {

  @Override
  public Optional<String> origin() {
    return Optional.ofNullable(provenance).map(Provenance::origin);
  }

  @Override
  public boolean isWill() {
    return provenance != null && provenance.will();
  }

  @Override
  public Optional<Instant> sentAt() {
    return Optional.ofNullable(provenance).map(Provenance::sentAt);
  }

  @Override
  public byte[] payloadAtBroker() {
    return packet.getPayloadAsBytes();
  }

  @Override
  public Optional<String> id() {
    // The topic comes last, as it alone can hold a colon. Wills are numbered apart.
    return Optional.ofNullable(provenance)
        .map(
            known ->
                String.join(
                    ":",
                    Names.inClientId(known.origin()),
                    known.run().toString(),
                    known.will()
                        ? "will-" + known.sentAt().toEpochMilli()
                        : Long.toString(known.sequence()),
                    topic()));
  }

  @Override
  public void acknowledgeAfter(CompletionStage<?> work) {
    acknowledgements.waitFor(work);
  }

  @Override
  public String toString() {
    return message.toString();
  }
}
