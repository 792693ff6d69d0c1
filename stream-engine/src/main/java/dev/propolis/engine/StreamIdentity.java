package dev.propolis.engine;

import dev.propolis.engine.internal.ta.Operation;
import dev.propolis.engine.internal.ta.StreamTa;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.tee.TeeContext;

/**
 * The stream TA's signing key as its host has it. The operator enrols the public half.
 *
 * @param wrapped the private half, which opens only in the TA, on this device and under this root
 */
public record StreamIdentity(VerifyingKey publicKey, Bytes wrapped) {
  private static final int WRAPPED_SIZE = 100;

  /** Has the TA make a new one. */
  public static StreamIdentity create(TeeContext tee, VerifyingKey root) throws EngineException {
    try (StreamTa ta = Instance.open(tee, root)) {
      return parse(Call.require(Call.once(ta, Operation.identity()), "to make an identity").body());
    } catch (FormatException e) {
      throw new EngineException(String.valueOf(e.getMessage()), e);
    }
  }

  /** Reads the TA's answer to IDENTITY, which is also what {@link #toByteArray} returns. */
  public static StreamIdentity parse(byte[] encoded) throws FormatException {
    WireReader reader = new WireReader(encoded, "stream identity");
    StreamIdentity identity =
        new StreamIdentity(VerifyingKey.read(reader), reader.id(WRAPPED_SIZE));
    reader.end();
    return identity;
  }

  public byte[] toByteArray() {
    return new WireWriter()
        .bytes(publicKey.toByteArray())
        .bytes(wrapped.toByteArray())
        .toByteArray();
  }
}
