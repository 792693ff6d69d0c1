package dev.propolis.client.internal.bootstrap;

import static java.util.Objects.requireNonNull;

import dev.propolis.client.internal.Account;
import dev.propolis.client.internal.AuthorizationServer;
import dev.propolis.client.internal.Credentials;
import dev.propolis.client.internal.Events;
import dev.propolis.client.internal.Route;
import dev.propolis.client.internal.ServerTrust;
import dev.propolis.client.internal.TokenEndpoint;
import dev.propolis.client.internal.TokenSource;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gets tokens, having first discovered the server and registered there if that is still to do. */
public final class Bootstrap implements TokenSource {
  private final @Nullable PropertiesFile file;
  private final Route route;
  private final TlsSettings tls;
  private final TokenEndpoint.Wishes wishes;
  private final Events events;
  private @Nullable AuthorizationServer server;
  private @Nullable Account account;
  private @Nullable TokenEndpoint endpoint;

  /** Without a file, both {@code url} and {@code account} are needed. */
  public Bootstrap(
      @Nullable PropertiesFile file,
      @Nullable HttpsUrl url,
      @Nullable Account account,
      Route route,
      TlsSettings tls,
      TokenEndpoint.Wishes wishes,
      Events events) {
    // Anyone can get a certificate from a public root, for any server that the broker cares to
    // name.
    if (url == null && tls.serverTrustSource() == TlsSettings.TrustSource.JVM_ROOTS) {
      throw requireNonNull(file)
          .invalid("as.url is missing, and to discover it takes as.ca.file or ca.file");
    }
    this.file = file;
    this.route = route;
    this.tls = tls;
    this.wishes = wishes;
    this.events = events;
    this.server = url == null ? null : serverAt(url, tls, file);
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
              ? new TokenEndpoint(server, account, wishes)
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
              .map(url -> serverAt(url, tls, current))
              .orElseGet(() -> discover(locked, current));
    }
    AuthorizationServer found = server;
    if (account == null) {
      account =
          Accounts.saved(current, events).orElseGet(() -> Accounts.register(locked, found, events));
    }
    return new TokenEndpoint(found, account, wishes);
  }

  private AuthorizationServer discover(LockedFile locked, PropertiesFile current) {
    Discovery.Found found = Discovery.find(route, tls, current, account);
    locked.save(
        Map.of(
            Setting.AS_URL,
            found.server().url().toString(),
            Setting.AS_KEY_HASH,
            found.key().toString()));
    return found.server();
  }

  private static AuthorizationServer serverAt(
      HttpsUrl url, TlsSettings tls, @Nullable PropertiesFile file) {
    ServerTrust anyCertified = tls.serverTrust();
    ServerTrust trust =
        Optional.ofNullable(file)
            .flatMap(FileSettings::serverKey)
            .map(
                key ->
                    anyCertified.onlyIf(
                        new ProvedCertificates(
                            new ProofRequests(url, anyCertified, tls.keys()), key)))
            .orElse(anyCertified);
    return new AuthorizationServer(url, trust, tls.keys(), tls.clock());
  }
}
