package dev.propolis.client.internal.bootstrap;

import static java.util.Objects.requireNonNull;

import dev.propolis.client.ProofKey;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.Sealing;
import dev.propolis.client.internal.credentials.TokenSource;
import dev.propolis.client.internal.server.Account;
import dev.propolis.client.internal.server.AuthorizationServer;
import dev.propolis.client.internal.server.HttpSettings;
import dev.propolis.client.internal.server.ServerClock;
import dev.propolis.client.internal.server.ServerTrust;
import dev.propolis.client.internal.server.TokenEndpoint;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.transport.Route;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/** Gets tokens, having first discovered the server and registered there if that is still to do. */
public final class Bootstrap implements TokenSource {
  private final @Nullable PropertiesFile file;
  private final Route route;
  private final TlsSettings tls;
  private final HttpSettings http;
  private final TokenEndpoint.Parameters asked;
  private final Events events;
  private @Nullable AuthorizationServer server;
  private @Nullable Account account;
  private @Nullable TokenEndpoint endpoint;

  /** Without a file, both {@code server} and {@code account} are needed. */
  Bootstrap(
      @Nullable PropertiesFile file,
      @Nullable AuthorizationServer server,
      @Nullable Account account,
      Route route,
      TlsSettings tls,
      HttpSettings http,
      TokenEndpoint.Parameters asked,
      Events events) {
    // Anyone can get a certificate from a public root, for any server that the broker cares to
    // name.
    if (server == null && tls.serverTrustSource() == TlsSettings.TrustSource.JVM_ROOTS) {
      throw requireNonNull(file)
          .invalid("as.url is missing, and to discover it takes as.ca.file or ca.file");
    }
    this.file = file;
    this.route = route;
    this.tls = tls;
    this.http = http;
    this.asked = asked;
    this.events = events;
    this.server = server;
    this.account =
        account != null ? account : Accounts.saved(requireNonNull(file), events).orElse(null);
  }

  @Override
  public synchronized Credentials fetch(@Nullable String cnonce) {
    return endpoint().fetch(cnonce);
  }

  @Override
  public synchronized <T> T call(
      String path, Map<String, Object> parameters, String refused, JsonMembers.Reader<T> reader) {
    return endpoint().call(path, parameters, refused, reader);
  }

  private TokenEndpoint endpoint() {
    if (endpoint == null) {
      endpoint =
          server != null && account != null
              ? new TokenEndpoint(server, account, asked)
              : LockedFile.with(requireNonNull(file).path(), this::complete);
    }
    return endpoint;
  }

  /** Does what no other process has done while we waited for the lock. */
  private TokenEndpoint complete(LockedFile locked) {
    PropertiesFile current = locked.read();
    if (server == null) {
      server =
          FileSettings.serverUrl(current)
              .map(url -> serverAt(url, tls, http, current))
              .orElseGet(() -> discover(locked, current));
    }
    AuthorizationServer found = server;
    if (account == null) {
      account =
          Accounts.saved(current, events).orElseGet(() -> Accounts.register(locked, found, events));
    }
    return new TokenEndpoint(found, account, asked);
  }

  private AuthorizationServer discover(LockedFile locked, PropertiesFile current) {
    Discovery.Found found = Discovery.find(route, tls, http, current, account);
    locked.save(
        Map.of(
            Setting.AS_URL,
            found.server().url().toString(),
            Setting.AS_KEY_HASH,
            found.key().toString()));
    return found.server();
  }

  static AuthorizationServer serverAt(
      HttpsUrl url, TlsSettings tls, HttpSettings http, @Nullable PropertiesFile file) {
    ServerTrust anyCertified = tls.serverTrust();
    ServerTrust trust =
        Optional.ofNullable(file)
            .flatMap(FileSettings::serverKey)
            .map(
                key ->
                    anyCertified.onlyIf(
                        new ProvedCertificates(new ProofRequests(url, anyCertified, http), key)))
            .orElse(anyCertified);
    return new AuthorizationServer(url, trust, http, tls.clock());
  }

  /** For a caller that has a secret, and wants all that the policy allows. */
  public static TokenEndpoint withSecret(
      HttpsUrl url, String name, String secret, ProofKey proofKey, TrustManager[] trust) {
    return new TokenEndpoint(
        new AuthorizationServer(url, ServerTrust.of(trust), HttpSettings.USUAL, new ServerClock()),
        new SecretAccount(name, secret, null, new Events(Events::log)),
        new TokenEndpoint.Parameters(
            null, null, false, proofKey, Sealing.of(false, true), "", Duration.ZERO));
  }
}
