package dev.propolis.protocol.internal.tee;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.TeeKind;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Optional;
import org.bouncycastle.math.ec.rfc7748.X25519;

/**
 * An X25519 key that the authorization server uses for one endorsement. The public half is its
 * nonce. A TEE answers with tags under Diffie-Hellman, since OP-TEE cannot derive a signing key
 * that lasts.
 */
public final class Challenge {
  private static final int RELAY = 1;
  private static final int STREAM = 2;
  private static final int TAG_SIZE = 32;

  private final Secret privateKey;

  public Challenge(Secret privateKey) {
    this.privateKey = privateKey;
  }

  public Bytes publicKey() {
    byte[] key = new byte[X25519.POINT_SIZE];
    X25519.generatePublicKey(privateKey.reveal(), 0, key, 0);
    return Bytes.copyOf(key);
  }

  /**
   * Returns the endorsement, if it answers this challenge from a TEE that runs under {@code root}.
   */
  public Endorsement verify(byte[] encoded, VerifyingKey root)
      throws FormatException, NotAuthenticException {
    WireReader reader = WireReader.object(ObjectType.ENDORSEMENT, encoded);
    byte[] statedRoot = reader.bytes(VerifyingKey.SIZE);
    Bytes challenge = readKey(reader);
    Bytes deviceKey = readKey(reader);
    int count = reader.u8();
    if (count != 1 && count != 2) {
      throw reader.malformed("it must describe one TA or two");
    }
    Endorsement.Ta<Bytes> relay =
        new Endorsement.Ta<>(readKind(reader, RELAY), reader.u31(), readKey(reader));
    Optional<Endorsement.Ta<VerifyingKey>> stream =
        count == 1
            ? Optional.empty()
            : Optional.of(
                new Endorsement.Ta<>(
                    readKind(reader, STREAM), reader.u31(), VerifyingKey.read(reader)));
    byte[] statement = reader.consumed();
    byte[] deviceTag = reader.bytes(TAG_SIZE);
    byte[] relayTag = reader.bytes(TAG_SIZE);
    reader.end();

    if (!challenge.equals(publicKey())) {
      throw new NotAuthenticException("it answers another challenge, or one that has been used");
    }
    checkTag(deviceTag, statement, deviceKey, "device");
    checkTag(relayTag, statement, relay.key(), "relay");
    if (!Arrays.equals(statedRoot, root.toByteArray())) {
      throw new NotAuthenticException("its TEE runs under another root key");
    }
    return new Endorsement(deviceKey, relay, stream);
  }

  private void checkTag(byte[] tag, byte[] statement, Bytes key, String holder)
      throws FormatException, NotAuthenticException {
    byte[] shared = new byte[X25519.POINT_SIZE];
    // Everyone knows the agreement with a key of low order (RFC 7748 section 6.1).
    if (!X25519.calculateAgreement(privateKey.reveal(), 0, key.toByteArray(), 0, shared, 0)
        || !MessageDigest.isEqual(
            tag,
            Secret.of(shared).hkdfSha256(statement, "propolis " + holder + " tag v1", TAG_SIZE))) {
      throw new NotAuthenticException("it is not from the holder of its " + holder + " key");
    }
  }

  private static Bytes readKey(WireReader reader) throws FormatException {
    return reader.id(X25519.POINT_SIZE);
  }

  private static TeeKind readKind(WireReader reader, int role) throws FormatException {
    if (reader.u8() != role) {
      throw reader.malformed("a TA has the wrong role");
    }
    return TeeKind.ofCode(reader.u8())
        .orElseThrow(() -> reader.malformed("a TA's kind is unknown"));
  }
}
