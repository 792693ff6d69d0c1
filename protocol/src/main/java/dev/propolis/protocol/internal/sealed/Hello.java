package dev.propolis.protocol.internal.sealed;

import dev.propolis.protocol.internal.crypto.Hpke;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.TrailingSignature;
import dev.propolis.protocol.internal.crypto.Verified;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.util.Arrays;

/** A secret that is sealed to the relay, bound to a grant and signed by that grant's holder. */
public final class Hello {
  public static final int KEY_ID_SIZE = 16;

  private static final String HPKE_INFO = "propolis hello v1";
  private static final int ENCAPSULATED_KEY_SIZE = 32;
  private static final int SEALED_SECRET_SIZE = Secret.SIZE + 16;

  private final byte[] encoded;
  private final SignedGrant grant;
  private final Bytes keyId;
  private final TrailingSignature signature;

  private Hello(byte[] encoded) throws FormatException {
    this.encoded = encoded;
    WireReader reader = WireReader.object(ObjectType.HELLO, encoded);
    grant = SignedGrant.parse(reader.bytes16());
    reader.bytes(ENCAPSULATED_KEY_SIZE + SEALED_SECRET_SIZE);
    keyId = Bytes.copyOf(Arrays.copyOf(Sha256.of(reader.consumed()), KEY_ID_SIZE));
    signature = TrailingSignature.read(reader);
  }

  public static Hello parse(byte[] encoded) throws FormatException {
    return new Hello(encoded.clone());
  }

  /**
   * Seals {@code secret} to the relay.
   *
   * @throws FormatException if {@code relayKey} is not a usable X25519 key
   */
  public static Hello create(SignedGrant grant, SigningKey holder, Bytes relayKey, Secret secret)
      throws FormatException {
    WireWriter writer = WireWriter.object(ObjectType.HELLO).bytes16(grant.toByteArray());
    return new Hello(
        holder.finish(
            Hpke.seal(relayKey, HPKE_INFO, writer, secret.reveal(), "the relay's public key")));
  }

  /** Returns the grant, if {@code root} stands behind it and its holder signed this hello. */
  public Verified<Grant> verify(VerifyingKey root) throws NotAuthenticException {
    Verified<Grant> verified = grant.verify(root);
    signature.verify(verified.get().publicKey(), "the hello is not signed by its grant's holder");
    return verified;
  }

  /** Returns the secret, as only the relay can. It checks no signature. */
  public Secret open(byte[] relayPrivateKey) throws FormatException, NotAuthenticException {
    WireReader reader = WireReader.object(ObjectType.HELLO, encoded);
    reader.bytes16();
    return Secret.of(
        Hpke.open(
                Hpke.keyPair(relayPrivateKey),
                HPKE_INFO,
                reader.consumed(),
                reader.bytes(ENCAPSULATED_KEY_SIZE),
                reader.bytes(SEALED_SECRET_SIZE))
            .orElseThrow(() -> new NotAuthenticException("the hello is not sealed to this relay")));
  }

  public Bytes keyId() {
    return keyId;
  }

  public byte[] toByteArray() {
    return encoded.clone();
  }
}
