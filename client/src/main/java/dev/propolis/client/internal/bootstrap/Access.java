package dev.propolis.client.internal.bootstrap;

import static java.util.Objects.requireNonNull;

import dev.propolis.client.internal.credentials.Sealing;
import dev.propolis.client.internal.credentials.TokenSource;
import dev.propolis.client.internal.server.Account;
import dev.propolis.client.internal.server.AuthorizationServer;
import dev.propolis.client.internal.server.HttpSettings;
import dev.propolis.client.internal.server.TokenEndpoint;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.transport.Route;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The ways to the broker and to tokens that a {@link Profile} describes. Many sessions can share
 * it.
 */
public final class Access {

  private final Profile profile;
  private final Route route;
  private final TlsSettings tls;
  private final HttpSettings http;
  private final @Nullable AuthorizationServer server;

  Access(Profile profile, Route route, TlsSettings tls, HttpSettings http) {
    this.profile = profile;
    this.route = route;
    this.tls = tls;
    this.http = http;
    server =
        profile.serverUrl == null
            ? null
            : Bootstrap.serverAt(profile.serverUrl, tls, http, profile.file);
  }

  public Route route() {
    return route;
  }

  /** Returns where a session of the profile's own client gets its credentials. */
  public TokenSource ownTokens(String clientIdSuffix, Duration sessionExpiry, Events events) {
    if (profile.standalone.isChosen()) {
      return profile.standalone.authority(sessionExpiry);
    }
    Account account =
        profile.name == null || profile.secret == null
            ? null
            : new SecretAccount(profile.name, profile.secret, null, events);
    return new Bootstrap(
        profile.file,
        server,
        account,
        route,
        tls,
        http,
        parameters(profile.scope, clientIdSuffix, sessionExpiry),
        events);
  }

  /**
   * Returns the same for another client, with all that the policy allows it. The profile must name
   * the server.
   */
  public TokenSource tokensOf(
      String name, String secret, String clientIdSuffix, Duration sessionExpiry, Events events) {
    return new TokenEndpoint(
        requireNonNull(server),
        new SecretAccount(name, secret, null, events),
        parameters(null, clientIdSuffix, sessionExpiry),
        // A name that is refused can be a secret in the wrong field, and must stay out of the log.
        "a login");
  }

  private TokenEndpoint.Parameters parameters(
      @Nullable String scope, String clientIdSuffix, Duration sessionExpiry) {
    return new TokenEndpoint.Parameters(
        profile.audience,
        scope,
        profile.opaqueTokens,
        profile.checkedProofKey(),
        Sealing.of(profile.mqtt311, profile.acceptDevelopmentTee),
        clientIdSuffix,
        sessionExpiry);
  }
}
