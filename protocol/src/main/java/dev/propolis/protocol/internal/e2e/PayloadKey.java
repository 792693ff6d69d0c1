package dev.propolis.protocol.internal.e2e;

import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;

/**
 * One step of a ratchet. Whoever has it can work out every later step of its chain, and no earlier
 * one.
 *
 * @param chain a random name, which with the step is the key id of an envelope
 */
public record PayloadKey(Bytes chain, int step, Secret secret) {
  /** Bounds the work that one message can ask of a subscriber. */
  public static final int LAST_STEP = 1023;

  static final int CHAIN_SIZE = 14;

  public static PayloadKey generate() {
    return new PayloadKey(Bytes.copyOf(Entropy.bytes(CHAIN_SIZE)), 0, Secret.generate());
  }

  public static PayloadKey read(WireReader reader) throws FormatException {
    return new PayloadKey(
        reader.id(CHAIN_SIZE), readStep(reader), Secret.of(reader.bytes(Secret.SIZE)));
  }

  static int readStep(WireReader reader) throws FormatException {
    int step = reader.u16();
    if (step > LAST_STEP) {
      throw reader.malformed("its key's step is beyond " + LAST_STEP);
    }
    return step;
  }

  /** Writes the secret too. */
  public WireWriter write(WireWriter writer) {
    return writer.bytes(id().toByteArray()).bytes(secret.reveal());
  }

  public PayloadKey at(int laterStep) {
    if (laterStep < step || laterStep > LAST_STEP) {
      throw new IllegalArgumentException("a ratchet goes only forward, up to its last step");
    }
    Secret later = secret;
    for (int i = step; i < laterStep; i++) {
      later = later.derive(chain.toByteArray(), "propolis ratchet v1");
    }
    return new PayloadKey(chain, laterStep, later);
  }

  Bytes id() {
    return Bytes.copyOf(new WireWriter().bytes(chain.toByteArray()).u16(step).toByteArray());
  }
}
