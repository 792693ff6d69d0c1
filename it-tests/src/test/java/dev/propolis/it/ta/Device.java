package dev.propolis.it.ta;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.engine.internal.ta.Hint;
import dev.propolis.engine.internal.ta.Operation;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.MessageProperties;
import dev.propolis.protocol.internal.stream.StreamPosition;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** A source of ordinary messages, which it numbers as a client does. */
final class Device {
  static final String FILTER = "ward/+/vitals";

  private final int id;
  private final String name;
  private Bytes run = Bytes.copyOf(Entropy.bytes(16));
  private Optional<StreamPosition.Previous> follows = Optional.empty();
  private long sequence;
  private long horizon;
  private long sealedAt = System.currentTimeMillis();

  /** A message that can be handed to any worker, any number of times. */
  record Sent(int source, String origin, String topic, Content content, Instant at) {
    Operation ingest(ManualWorker worker) throws FormatException {
      return Operation.ingest(
          source, Hint.NONE, topic, worker.relay.seal(origin, topic, content, at));
    }

    void to(ManualWorker worker) throws Exception {
      worker.feed(ingest(worker));
    }
  }

  Device(int id, String name) {
    this.id = id;
    this.name = name;
  }

  Sent publish(long time, String json) throws FormatException {
    return publish(time, "ward/" + name + "/vitals", json.getBytes(UTF_8));
  }

  Sent publish(long time, String topic, byte[] payload) throws FormatException {
    return number(time, topic, payload, /* heartbeat= */ false);
  }

  Sent heartbeat(long time) throws FormatException {
    return number(time, "ward/" + name + "/vitals", new byte[0], /* heartbeat= */ true);
  }

  void restart(boolean cleanly) {
    follows = cleanly ? Optional.of(new StreamPosition.Previous(run, sequence)) : Optional.empty();
    run = Bytes.copyOf(Entropy.bytes(16));
    sequence = 0;
  }

  private Sent number(long time, String topic, byte[] payload, boolean heartbeat)
      throws FormatException {
    // The first is another query's.
    byte[] positions =
        StreamPosition.encode(
            List.of(
                new StreamPosition("ward/#", run, 99, 0, 0, false, false, Optional.empty()),
                new StreamPosition(
                    FILTER, run, ++sequence, horizon, time, false, heartbeat, follows)));
    follows = Optional.empty();
    horizon = Math.max(horizon, time + 1);
    // The envelope is of the present, or the verifier would call each result delayed.
    sealedAt = Math.max(sealedAt + 1, time);
    return new Sent(
        id,
        name,
        topic,
        Content.of(MessageProperties.NONE, payload).withPositions(positions, 0),
        Instant.ofEpochMilli(sealedAt));
  }
}
