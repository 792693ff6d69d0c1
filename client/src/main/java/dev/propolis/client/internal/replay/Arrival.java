package dev.propolis.client.internal.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;

/**
 * An authentic message, as it has come.
 *
 * @param retainedCopy the broker's word, which is not authentic
 * @param firstSequence the first of its run that the publisher meant for us, or 0 if unknown
 */
public record Arrival(
    String topic, Provenance provenance, boolean retainedCopy, long firstSequence) {
  private static final int LONGEST_KEY = 128;

  public Arrival asRetainedCopy() {
    return new Arrival(topic, provenance, true, firstSequence);
  }

  /** Stands for the topic in the marks, which a publisher could otherwise fill with long ones. */
  String topicKey() {
    return topic.length() <= LONGEST_KEY
        ? topic
        : "#" + Base64Url.encode(Sha256.of(topic.getBytes(UTF_8)));
  }

  void write(WireWriter writer) {
    provenance.write(writer.text16(topicKey()).u8(retainedCopy ? 1 : 0).u64(firstSequence));
  }

  static Arrival read(WireReader reader) throws FormatException {
    String topic = reader.text16();
    boolean retainedCopy = reader.u8() != 0;
    long firstSequence = reader.u64();
    return new Arrival(topic, Provenance.read(reader), retainedCopy, firstSequence);
  }
}
