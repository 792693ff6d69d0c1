package dev.propolis.protocol.internal.ace;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** The Authentication Data of CONNECT and AUTH packets (RFC 9431 section 2.2.4.2). */
public final class AuthenticationData {
  public static final String METHOD = "ace";
  public static final String EXPORTER_LABEL = "EXPORTER-ACE-MQTT-Sign-Challenge";
  public static final int EXPORTER_SIZE = 32;
  public static final int NONCE_SIZE = 8;

  private final String token;
  private final byte[] proof;

  private AuthenticationData(String token, byte[] proof) {
    this.token = token;
    this.proof = proof;
  }

  /** Encodes a token with a proof over the TLS exporter's value. */
  public static byte[] withProof(String token, byte[] proof) {
    return new WireWriter().text16(token).bytes(proof).toByteArray();
  }

  /** Encodes a token alone, which asks the broker for a challenge. */
  public static byte[] askingForChallenge(String token) {
    return withProof(token, new byte[0]);
  }

  /** Encodes a token as the User Name that MQTT 3.1.1 carries it in (RFC 9431 section 6.1). */
  public static String userName(String token) {
    return METHOD + Base64Url.encode(token.getBytes(US_ASCII));
  }

  /**
   * Reads the User Name form, whose Password must be the exporter proof: there is no challenge.
   * After the User Name {@code ace} alone, the Password is a token that TLS must prove (RFC 8705).
   */
  public static AuthenticationData fromUserName(String userName, byte[] password)
      throws FormatException {
    if (userName.equals(METHOD) && password.length > 0) {
      return new AuthenticationData(new String(password, US_ASCII).strip(), new byte[0]);
    }
    if (!userName.startsWith(METHOD) || password.length == 0) {
      throw new FormatException("the User Name must be ace and a token, and the Password a proof");
    }
    return new AuthenticationData(
        new String(Base64Url.decode(userName.substring(METHOD.length()), "token"), US_ASCII),
        password.clone());
  }

  public static AuthenticationData parse(byte[] encoded) throws FormatException {
    WireReader reader = new WireReader(encoded, "authentication data");
    return new AuthenticationData(reader.text16(), reader.rest());
  }

  /** Answers the broker's nonce. {@code prover} signs or MACs with the token's key. */
  public static byte[] answerChallenge(
      byte[] brokerNonce, byte[] clientNonce, UnaryOperator<byte[]> prover) throws FormatException {
    // A longer challenge would let the broker have other objects signed with this key.
    if (brokerNonce.length != NONCE_SIZE) {
      throw new FormatException("the broker's nonce must have " + NONCE_SIZE + " bytes");
    }
    return concat(clientNonce, prover.apply(concat(brokerNonce, clientNonce)));
  }

  public static boolean answersChallenge(byte[] answer, byte[] brokerNonce, ConfirmationKey key) {
    return answer.length > NONCE_SIZE
        && key.verifies(
            concat(brokerNonce, Arrays.copyOf(answer, NONCE_SIZE)),
            Arrays.copyOfRange(answer, NONCE_SIZE, answer.length));
  }

  /** Returns the token, which nobody has verified yet. */
  public String token() {
    return token;
  }

  public Optional<byte[]> exporterProof() {
    return proof.length == 0 ? Optional.empty() : Optional.of(proof.clone());
  }

  private static byte[] concat(byte[] first, byte[] second) {
    return new WireWriter().bytes(first).bytes(second).toByteArray();
  }
}
