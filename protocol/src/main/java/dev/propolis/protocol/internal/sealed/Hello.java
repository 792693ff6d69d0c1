package dev.propolis.protocol.internal.sealed;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.TrailingSignature;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.util.Arrays;
import org.bouncycastle.crypto.InvalidCipherTextException;
import org.bouncycastle.crypto.hpke.HPKE;
import org.bouncycastle.crypto.hpke.HPKEContextWithEncapsulation;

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
    HPKE hpke = hpke();
    try {
      HPKEContextWithEncapsulation context =
          hpke.setupBaseS(
              hpke.deserializePublicKey(relayKey.toByteArray()), HPKE_INFO.getBytes(US_ASCII));
      byte[] sealedSecret = context.seal(writer.toByteArray(), secret.reveal());
      return new Hello(holder.finish(writer.bytes(context.getEncapsulation()).bytes(sealedSecret)));
    } catch (InvalidCipherTextException | IllegalStateException | IllegalArgumentException e) {
      throw new FormatException("the relay's public key is not a usable X25519 key");
    }
  }

  /** Returns the grant, if {@code root} stands behind it and its holder signed this hello. */
  public Grant verify(VerifyingKey root) throws NotAuthenticException {
    Grant verified = grant.verify(root);
    signature.verify(verified.publicKey(), "the hello is not signed by its grant's holder");
    return verified;
  }

  /** Returns the secret, as only the relay can. It checks no signature. */
  public Secret open(byte[] relayPrivateKey) throws FormatException, NotAuthenticException {
    WireReader reader = WireReader.object(ObjectType.HELLO, encoded);
    reader.bytes16();
    byte[] associatedData = reader.consumed();
    HPKE hpke = hpke();
    try {
      return Secret.of(
          hpke.setupBaseR(
                  reader.bytes(ENCAPSULATED_KEY_SIZE),
                  hpke.deserializePrivateKey(relayPrivateKey, null),
                  HPKE_INFO.getBytes(US_ASCII))
              .open(associatedData, reader.bytes(SEALED_SECRET_SIZE)));
    } catch (InvalidCipherTextException | IllegalStateException e) {
      throw new NotAuthenticException("the hello is not sealed to this relay");
    }
  }

  private static HPKE hpke() {
    return new HPKE(
        HPKE.mode_base, HPKE.kem_X25519_SHA256, HPKE.kdf_HKDF_SHA256, HPKE.aead_AES_GCM128);
  }

  public Bytes keyId() {
    return keyId;
  }

  public byte[] toByteArray() {
    return encoded.clone();
  }
}
