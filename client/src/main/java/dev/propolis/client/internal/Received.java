package dev.propolis.client.internal;

import dev.propolis.client.Message;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.sealed.Provenance;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A {@link ReceivedMessage}. It has a provenance unless it is plain. */
record Received(
    Message message,
    ProtectionLevel protection,
    @Nullable Provenance provenance,
    Supplier<byte[]> packetPayload)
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
    return packetPayload.get();
  }

  @Override
  public String toString() {
    return message.toString();
  }
}
