package dev.propolis.protocol.internal.discovery;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.TrailingSignature;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.io.ByteArrayInputStream;
import java.security.cert.CertificateEncodingException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The identity key's word for the server's URL and for the certificates that may answer there.
 * Whoever relays it has none of their keys, and so gains nothing.
 */
public final class ServerProof {
  public static final String PATH = "/identity";
  public static final int NONCE_SIZE = 32;
  public static final int MAX_CERTIFICATES = 32;

  private final KeyHash key;
  private final String url;
  private final List<X509Certificate> certificates;

  private ServerProof(KeyHash key, String url, List<X509Certificate> certificates) {
    this.key = key;
    this.url = url;
    this.certificates = List.copyOf(certificates);
  }

  public static byte[] sign(
      SigningKey identity, byte[] nonce, HttpsUrl url, List<X509Certificate> certificates)
      throws FormatException {
    if (nonce.length != NONCE_SIZE) {
      throw new FormatException("a nonce must have " + NONCE_SIZE + " bytes");
    }
    WireWriter proof =
        WireWriter.object(ObjectType.SERVER_PROOF)
            .bytes(identity.verifyingKey().toByteArray())
            .bytes(nonce)
            .text16(url.toString())
            .u8(certificates.size());
    try {
      for (X509Certificate certificate : certificates) {
        proof.bytes16(certificate.getEncoded());
      }
    } catch (CertificateEncodingException e) {
      throw new IllegalArgumentException("a certificate has no encoding", e);
    }
    return identity.finish(proof);
  }

  /** Returns an answer to {@code nonce} that the key with this hash has signed. */
  public static ServerProof verify(byte[] encoded, byte[] nonce, KeyHash expected)
      throws FormatException, NotAuthenticException {
    WireReader reader = WireReader.object(ObjectType.SERVER_PROOF, encoded);
    VerifyingKey signer = VerifyingKey.read(reader);
    if (!KeyHash.of(signer).equals(expected)) {
      throw new NotAuthenticException("it has another identity key");
    }
    // Otherwise an old proof would keep a stolen TLS key alive.
    if (!Arrays.equals(reader.bytes(NONCE_SIZE), nonce)) {
      throw new NotAuthenticException("its proof answers another request");
    }
    String url = reader.text16();
    List<byte[]> listed = reader.list(reader.u8(), reader::bytes16);
    TrailingSignature.read(reader).verify(signer, "its proof is not signed by its identity key");
    List<X509Certificate> certificates = new ArrayList<>();
    try {
      for (byte[] der : listed) {
        certificates.add(
            (X509Certificate)
                CertificateFactory.getInstance("X.509")
                    .generateCertificate(new ByteArrayInputStream(der)));
      }
    } catch (CertificateException e) {
      throw reader.malformed("a certificate cannot be read");
    }
    return new ServerProof(expected, url, certificates);
  }

  /** Returns an answer to {@code nonce} from a server that knows the secret, whatever its key. */
  public static ServerProof verify(byte[] encoded, byte[] nonce, SharedSecret secret, byte[] tag)
      throws FormatException, NotAuthenticException {
    if (!secret.vouchesFor(encoded, tag)) {
      throw new NotAuthenticException(
          "it does not know this client's code or secret, so that is wrong, used or expired, or the broker has named an impostor");
    }
    return verify(
        encoded,
        nonce,
        KeyHash.of(VerifyingKey.read(WireReader.object(ObjectType.SERVER_PROOF, encoded))));
  }

  public KeyHash key() {
    return key;
  }

  public String url() {
    return url;
  }

  /**
   * Each stands for its own key, and a CA's also for the certificates that it has signed itself.
   */
  public List<X509Certificate> certificates() {
    return certificates;
  }
}
