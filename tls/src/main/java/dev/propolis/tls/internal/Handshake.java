package dev.propolis.tls.internal;

import java.io.IOException;
import java.security.Principal;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import javax.net.ssl.SSLHandshakeException;
import org.bouncycastle.tls.AlertDescription;
import org.bouncycastle.tls.Certificate;
import org.bouncycastle.tls.TlsContext;
import org.bouncycastle.tls.TlsCredentialedSigner;
import org.bouncycastle.tls.TlsFatalAlert;
import org.jspecify.annotations.Nullable;

/**
 * The steps that {@link ClientPeer} and {@link ServerPeer} have in common: presenting a credential,
 * judging the peer's, and making the session.
 */
final class Handshake {
  final Engine engine;
  final Shared shared;
  final Settings settings;
  final Negotiated negotiated = new Negotiated();
  final Session session;
  private @Nullable Session established;

  Handshake(Engine engine, Shared shared, Settings settings) throws SSLHandshakeException {
    if (!settings.sessionCreation) {
      throw new SSLHandshakeException("Session creation is disabled, and none can be resumed");
    }
    if (settings.usableSuites().isEmpty()) {
      throw new SSLHandshakeException("No enabled cipher suite belongs to an enabled protocol");
    }
    String host = engine.getPeerHost();
    if (settings.client && (host == null || host.isBlank())) {
      throw new SSLHandshakeException(
          "A client engine needs the peer's host, to check it against the certificate");
    }
    this.engine = engine;
    this.shared = shared;
    this.settings = settings;
    session = new Session(negotiated, host, engine.getPeerPort());
  }

  /** Null until both Finished messages have been made or verified. */
  @Nullable Session established() {
    return established;
  }

  /**
   * Chooses a credential that the peer can verify, and records its chain as ours.
   *
   * @param raw whether to present only the certificate's key
   */
  Optional<TlsCredentialedSigner> chooseSigner(
      TlsContext context,
      Predicate<KeyKind> acceptable,
      Principal @Nullable [] issuers,
      boolean raw)
      throws IOException {
    List<Scheme> schemes = negotiated.peerSchemes;
    List<String> keyTypes = schemes.stream().map(scheme -> scheme.key.keyType).distinct().toList();
    for (String keyType : keyTypes) {
      Credential credential = shared.keys().choose(keyType, issuers, engine).orElse(null);
      if (credential != null && acceptable.test(credential.kind())) {
        Credential presented = raw ? credential.asRawKey() : credential;
        Optional<TlsCredentialedSigner> signer = presented.signer(context, schemes);
        if (signer.isPresent()) {
          negotiated.localChain = presented.chain();
          return signer;
        }
      }
    }
    return Optional.empty();
  }

  void verifyPeer(Certificate presented) throws IOException {
    negotiated.peerChain =
        shared.trust().verify(presented, Objects.requireNonNull(negotiated.suite), engine);
  }

  /**
   * Must run inside {@code notifyHandshakeComplete}: BouncyCastle erases the secrets after it.
   *
   * @param psk the key that went into the handshake's secrets, if one did
   */
  void complete(TlsContext context, @Nullable PreSharedKey psk) throws IOException {
    // BouncyCastle's state machine should not get here unauthenticated. This does not rely on it.
    boolean peerMustAuthenticate =
        settings.client || settings.clientAuth == Settings.ClientAuth.NEED;
    boolean authenticated =
        psk != null || negotiated.peerRawKey != null || !negotiated.peerChain.isEmpty();
    if (peerMustAuthenticate && !authenticated) {
      throw new TlsFatalAlert(AlertDescription.handshake_failure, "The peer is not authenticated");
    }
    SessionFactory sessions = shared.features().sessions();
    established =
        sessions.establish(
            session,
            context,
            psk == null ? null : psk.identity(),
            negotiated.peerRawKey,
            negotiated.helloExtension.get());
  }
}
