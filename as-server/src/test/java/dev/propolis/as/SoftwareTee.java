package dev.propolis.as;

import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.TeeKind;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireWriter;
import org.bouncycastle.math.ec.rfc7748.X25519;

/**
 * Makes endorsements as docs/internals/tee.md specifies them. It stands for an honest TEE, and for
 * what a host makes up.
 */
final class SoftwareTee {
  final Secret device = Secret.generate();
  TeeKind kind = TeeKind.OPTEE;
  TeeKind streamKind = TeeKind.OPTEE;
  int version = 5;
  int streamVersion = 5;

  /** Null leaves the stream TA out. */
  VerifyingKey streamKey = SigningKey.generate().verifyingKey();

  static SoftwareTee builtAs(TeeKind kind) {
    SoftwareTee tee = new SoftwareTee();
    tee.kind = kind;
    tee.streamKind = kind;
    return tee;
  }

  Bytes deviceKey() {
    return publicHalf(device);
  }

  Bytes relayKey(VerifyingKey root) {
    return publicHalf(relay(root));
  }

  Secret relay(VerifyingKey root) {
    return device.derive(root.toByteArray(), "relay");
  }

  byte[] endorse(VerifyingKey root, byte[] challenge) throws FormatException {
    return endorse(root, challenge, deviceKey(), relayKey(root));
  }

  /** Names any keys, and makes the tags with its own. */
  byte[] endorse(VerifyingKey root, byte[] challenge, Bytes deviceKey, Bytes relayKey)
      throws FormatException {
    WireWriter writer =
        WireWriter.object(ObjectType.ENDORSEMENT)
            .bytes(root.toByteArray())
            .bytes(challenge)
            .bytes(deviceKey.toByteArray())
            .u8(streamKey == null ? 1 : 2);
    writer.u8(1).u8(code(kind)).u32(version).bytes(relayKey.toByteArray());
    if (streamKey != null) {
      writer.u8(2).u8(code(streamKind)).u32(streamVersion).bytes(streamKey.toByteArray());
    }
    byte[] statement = writer.toByteArray();
    return writer
        .bytes(tag(device, deviceKey, challenge, statement, "device"))
        .bytes(tag(relay(root), relayKey, challenge, statement, "relay"))
        .toByteArray();
  }

  private static int code(TeeKind kind) {
    return switch (kind) {
      case SIMULATOR -> 1;
      case OPTEE_DEVELOPMENT -> 2;
      case OPTEE -> 3;
    };
  }

  /** The agreement with the key of all zeros is all zeros, which needs no secret. */
  private static byte[] tag(
      Secret own, Bytes named, byte[] challenge, byte[] statement, String holder)
      throws FormatException {
    byte[] shared = new byte[32];
    if (!named.equals(Bytes.copyOf(shared))) {
      X25519.scalarMult(own.reveal(), 0, challenge, 0, shared, 0);
    }
    return Secret.of(shared).hkdfSha256(statement, "propolis " + holder + " tag v1", 32);
  }

  private static Bytes publicHalf(Secret secret) {
    byte[] key = new byte[32];
    X25519.generatePublicKey(secret.reveal(), 0, key, 0);
    return Bytes.copyOf(key);
  }
}
