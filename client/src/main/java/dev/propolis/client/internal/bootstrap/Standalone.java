package dev.propolis.client.internal.bootstrap;

import dev.propolis.client.PeerAuthorizer;
import dev.propolis.client.internal.credentials.TokenSource;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.transport.Route;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.KeyManager;
import org.jspecify.annotations.Nullable;

/** Collects what a builder is told about a client without an authorization server. */
public final class Standalone {
  private final List<Protection> protections = new ArrayList<>();
  private @Nullable PemIdentity identity;
  private @Nullable Path peersCaFile;
  private @Nullable PeerAuthorizer authorizer;
  private Route.Tokenless login = new Route.Tokenless(null, null);

  public void identity(PemIdentity identity) {
    this.identity = identity;
  }

  public void trustPeers(Path caFile, PeerAuthorizer authorizer) {
    peersCaFile = caFile;
    this.authorizer = authorizer;
  }

  public void protect(String filter, boolean unsigned) {
    // No topic would match it, and so those that were meant would stay plain.
    if (TopicFilter.isShared(filter)) {
      throw Failures.invalid("a protected filter names topics, without $share/GROUP/");
    }
    protections.add(
        new Protection(
            Failures.checked("the filter", () -> TopicFilter.of(filter)),
            ProtectionLevel.E2E,
            unsigned));
  }

  public void logIn(String user, String password) {
    login = new Route.Tokenless(user, password);
  }

  /**
   * Whether any of it is set. None may be ignored: a filter that is would leave its topics plain.
   */
  public boolean isChosen() {
    return identity != null || authorizer != null || !protections.isEmpty() || login.user() != null;
  }

  public Route.Tokenless login() {
    return login;
  }

  public List<KeyManager> keyManagers() {
    return identity == null ? List.of() : identity.keyManagers();
  }

  public TokenSource authority(Duration sessionExpiry) {
    if (identity == null || peersCaFile == null || authorizer == null || protections.isEmpty()) {
      throw Failures.invalid(
          "a client without an authorization server needs certificate, trustPeers and protect");
    }
    return new OwnAuthority(identity, peersCaFile, authorizer, protections, sessionExpiry);
  }
}
