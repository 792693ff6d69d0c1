package dev.propolis.extension.internal.ace;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.extension.internal.tokens.HeldTokens;
import dev.propolis.extension.internal.tokens.Tokens;
import dev.propolis.protocol.internal.ace.ConfirmationKey;
import dev.propolis.protocol.internal.ace.PskIdentity;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.ace.VerifiedToken;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.e2e.ClientHelloExtension;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.tls.ServerOptions;
import java.security.PublicKey;
import java.util.Optional;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;

/** Finds the token behind a TLS pre-shared key or raw public key (RFC 9431 section 2.2.3). */
public final class TlsKeys {
  private final Tokens tokens;
  private final HeldTokens held;

  public TlsKeys(Tokens tokens, HeldTokens held) {
    this.tokens = tokens;
    this.held = held;
  }

  /** Returns what the broker's TLS listeners accept besides certificates. */
  public ServerOptions serverOptions() {
    return ServerOptions.NONE
        .withPreSharedKeys(this::preSharedKey)
        .withRawClientKeys(this::acceptsRawKey)
        .withApplicationProtocol("mqtt")
        .withHelloExtension(ClientHelloExtension.TYPE);
  }

  /** Returns the key for a handshake. It runs on a network thread, so it never waits for the AS. */
  private Optional<byte[]> preSharedKey(byte[] identity) {
    try {
      return byPskIdentity(identity).claims().confirmation()
              instanceof ConfirmationKey.Symmetric key
          ? Optional.of(key.secret().reveal())
          : Optional.empty();
    } catch (RefusedException e) {
      return Optional.empty();
    }
  }

  private boolean acceptsRawKey(PublicKey publicKey) {
    try {
      byRawKey(publicKey);
      return true;
    } catch (RefusedException e) {
      return false;
    }
  }

  /**
   * Returns the live token whose key authenticated the handshake. A key's id follows from the key.
   */
  VerifiedToken tokenOf(TlsEvidence tls) throws RefusedException {
    Optional<byte[]> identity = tls.pskIdentity();
    return identity.isPresent()
        ? byPskIdentity(identity.get())
        : byRawKey(tls.rawPublicKey().orElseThrow());
  }

  private VerifiedToken byPskIdentity(byte[] identity) throws RefusedException {
    tokens.requireReady();
    String text = new String(identity, UTF_8);
    try {
      return text.startsWith("{") ? uploaded(PskIdentity.keyId(text)) : tokens.verifyJwt(text);
    } catch (FormatException e) {
      throw RefusedException.notAuthorized(RefusalReason.MALFORMED_CREDENTIALS, e.getMessage());
    }
  }

  private VerifiedToken byRawKey(PublicKey publicKey) throws RefusedException {
    try {
      byte[] point =
          SubjectPublicKeyInfo.getInstance(publicKey.getEncoded()).getPublicKeyData().getBytes();
      return uploaded(new ConfirmationKey.Asymmetric(VerifyingKey.of(point)).id());
    } catch (FormatException e) {
      throw RefusedException.notAuthorized(RefusalReason.MALFORMED_CREDENTIALS, e.getMessage());
    }
  }

  private VerifiedToken uploaded(String keyId) throws RefusedException {
    VerifiedToken token =
        held.byKeyId(keyId)
            .orElseThrow(
                () ->
                    RefusedException.notAuthorized(
                        RefusalReason.NO_TOKEN,
                        "no live token for this key was uploaded to " + Uploads.TOPIC));
    tokens.requireLive(token);
    return token;
  }
}
