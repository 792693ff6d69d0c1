package dev.propolis.extension.internal.ace;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.extension.internal.Decisions;
import dev.propolis.extension.internal.as.SigningKeys;
import dev.propolis.extension.internal.broker.Connection;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.extension.internal.config.ExtensionConfig;
import dev.propolis.extension.internal.sealed.Relay;
import dev.propolis.extension.internal.sealed.SealedTraffic;
import dev.propolis.protocol.internal.ace.AuthenticationData;
import dev.propolis.protocol.internal.ace.TokenException;
import dev.propolis.protocol.internal.ace.TokenVerifier;
import dev.propolis.protocol.internal.ace.VerifiedToken;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.tls.Exporter;
import java.time.Clock;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What all connections share: it verifies tokens, and knows who is connected. */
public final class Admission {
  /** RFC 9431 section 2.2.4.2.1. TLS 1.2 tells an empty context from none; the RFC means empty. */
  public static final Exporter EXPORTER =
      Exporter.of(AuthenticationData.EXPORTER_LABEL, new byte[0], AuthenticationData.EXPORTER_SIZE);

  private static final Refusal STOPPING =
      new Refusal(Refusal.Code.SERVER_SHUTTING_DOWN, "Propolis is stopping");

  private final ExtensionConfig config;
  private final SigningKeys keys;
  private final @Nullable Relay relay;
  private final Decisions decisions;
  private final Clock clock;
  private final TokenVerifier verifier;
  private final Set<Connection> connections = ConcurrentHashMap.newKeySet();
  private volatile boolean stopped;

  public Admission(
      ExtensionConfig config,
      SigningKeys keys,
      @Nullable Relay relay,
      Decisions decisions,
      Clock clock) {
    this.config = config;
    this.keys = keys;
    this.relay = relay;
    this.decisions = decisions;
    this.clock = clock;
    verifier =
        new TokenVerifier(config.issuer(), config.audience(), config.tokenKey(), keys::find, clock);
  }

  /** No client stays on once the extension has stopped. */
  public void disconnectEveryone() {
    stopped = true;
    connections.forEach(connection -> connection.execute(() -> connection.disconnect(STOPPING)));
  }

  VerifiedToken verify(String token, String clientId) throws RefusedException {
    if (!keys.loaded().isDone()) {
      throw new RefusedException(
          Refusal.Code.SERVER_UNAVAILABLE, "the broker has not had the AS's signing keys yet");
    }
    try {
      VerifiedToken verified = verifier.verify(token);
      // The RFC leaves the identifier unbound, which would let one client take another's session.
      if (config.bindClientId() && !Names.ownsClientId(verified.claims().subject(), clientId)) {
        throw RefusedException.notAuthorized(
            "the Client Identifier must be the token's subject, alone or followed by ':' and a suffix");
      }
      return verified;
    } catch (TokenException e) {
      throw RefusedException.notAuthorized(e.getMessage());
    }
  }

  void requireLive(VerifiedToken token) throws RefusedException {
    if (ClientGuard.hasExpired(token, clock)) {
      throw RefusedException.notAuthorized(ClientGuard.EXPIRED.cause());
    }
  }

  /** Puts a guard on a connection whose client has proved possession of the token's key. */
  ClientGuard guard(Connection connection, VerifiedToken token) throws RefusedException {
    SealedTraffic sealed =
        new SealedTraffic(connection, token.claims().subject(), relay, decisions, clock);
    ClientGuard guard =
        new ClientGuard(
            connection, token, sealed, decisions, clock, () -> connections.remove(connection));
    connections.add(connection);
    if (stopped) {
      throw new RefusedException(Refusal.Code.SERVER_UNAVAILABLE, STOPPING.cause());
    }
    if (!connection.guard(guard)) {
      throw RefusedException.notAuthorized("the connection has closed");
    }
    return guard;
  }

  /** Returns where a refused client can get a token (RFC 9431 section 2.4.1). */
  String serverHint() {
    return JSONObjectUtils.toJSONString(
        Map.of("AS", config.issuer().replaceFirst("/?$", "/token"), "audience", config.audience()));
  }

  Decisions decisions() {
    return decisions;
  }
}
