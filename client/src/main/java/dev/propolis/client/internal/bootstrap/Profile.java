package dev.propolis.client.internal.bootstrap;

import static java.util.Objects.requireNonNullElse;

import dev.propolis.client.ProofKey;
import dev.propolis.client.ProofMethod;
import dev.propolis.client.internal.server.HttpSettings;
import dev.propolis.client.internal.server.ScopeText;
import dev.propolis.client.internal.support.Backoff;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.transport.Route;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.tls.Exporter;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Collects where the broker and the authorization server are, whom to trust, and who the client is.
 */
public final class Profile {

  public final @Nullable PropertiesFile file;
  public final List<Exporter> exporters = new ArrayList<>();
  public final Standalone standalone = new Standalone();
  public final NetworkSettings network = new NetworkSettings();
  public Backoff.Delays reconnectDelays = Backoff.Delays.USUAL;
  public boolean retryFirstConnect;
  public @Nullable Path caFile;
  public boolean opaqueTokens;
  public boolean certificateTimeFromServer;
  public boolean mqtt311;
  public boolean acceptDevelopmentTee;
  public ProofMethod proofMethod = ProofMethod.EXPORTER;
  public @Nullable ProofKey proofKey;

  @Nullable HttpsUrl serverUrl;
  @Nullable String name;
  @Nullable String secret;
  @Nullable String audience;
  @Nullable InetSocketAddress broker;
  @Nullable String scope;

  public Profile(@Nullable PropertiesFile file) {
    this.file = file;
  }

  public void authorizationServer(String url) {
    serverUrl = Failures.checked("the authorization server's URL", () -> HttpsUrl.parse(url));
  }

  public void credentials(String name, String secret) {
    this.name = Failures.checked("the client's name", () -> Names.check(name));
    this.secret = secret;
  }

  public void broker(String host, int port) {
    broker = NetworkSettings.address(host, port);
  }

  public void audience(String audience) {
    this.audience = Failures.checked("the audience", () -> Names.checkAscii(audience));
  }

  public void scope(String scope) {
    this.scope = Failures.checked("the scope", () -> ScopeText.normalize(scope));
  }

  public boolean namesServer() {
    return serverUrl != null;
  }

  /** Checks that the settings fit together, and reads the files that they name. */
  public Access load() {
    if (standalone.isChosen()
        && (serverUrl != null || name != null || proofMethod != ProofMethod.EXPORTER)) {
      throw Failures.invalid(
          "a client has either an authorization server and its tokens, or a certificate and its own list of e2e topics");
    }
    if (broker == null
        || (file == null && !standalone.isChosen() && (serverUrl == null || name == null))) {
      throw Failures.invalid("a client needs an authorization server, credentials and a broker");
    }
    TlsSettings tls = TlsSettings.load(caFile, file, certificateTimeFromServer);
    HttpSettings http = network.toServer(tls.keys());
    Route route =
        new Route(
            network.toBroker(broker),
            tls.brokerTrust(),
            standalone.isChosen() && http.keys().isEmpty() ? standalone.keyManagers() : http.keys(),
            List.copyOf(exporters),
            proofMethod,
            mqtt311,
            standalone.isChosen() ? standalone.login() : null);
    return new Access(this, route, tls, http);
  }

  ProofKey checkedProofKey() {
    ProofKey usual = proofMethod == ProofMethod.RAW_PUBLIC_KEY ? ProofKey.ED25519 : ProofKey.HS256;
    boolean inHandshake =
        proofMethod == ProofMethod.PSK || proofMethod == ProofMethod.RAW_PUBLIC_KEY;
    if (inHandshake && proofKey != null && proofKey != usual) {
      throw Failures.invalid("the proof method " + proofMethod + " needs the proof key " + usual);
    }
    return requireNonNullElse(proofKey, usual);
  }
}
