package dev.propolis.client.internal.bootstrap;

import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.AuthorizationServer;
import dev.propolis.client.internal.Errands;
import dev.propolis.client.internal.Failures;
import dev.propolis.client.internal.Route;
import dev.propolis.client.internal.ServerTrust;
import dev.propolis.protocol.internal.ace.ServerHint;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.protocol.internal.wire.JsonMembers;
import dev.propolis.protocol.internal.wire.Printable;

/**
 * Finds the authorization server by the broker's hint, which is not trusted (RFC 9200 section 5.1).
 */
final class Discovery {
  private static final String TOKEN_PATH = "/token";

  private Discovery() {}

  /**
   * Returns the hinted server, once it has shown itself fit. No secret has been sent to it by then.
   */
  static AuthorizationServer find(Route route, TlsSettings tls, PropertiesFile file) {
    try {
      // A hint's audience is never taken: a broker that named another could relay our proofs to it.
      Errands.Directions directions = new Errands(route).askForHint();
      HttpsUrl url = urlOf(directions.hint(), file);
      ServerTrust trust =
          tls.serverTrust()
              .onlyIf(
                  new NotTheBroker(
                      route.broker().getHostString(),
                      directions.brokerCertificate(),
                      url.endpoint("/").getHost(),
                      tls.serverTrustSource() == TlsSettings.TrustSource.SHARED_WITH_BROKER));
      AuthorizationServer server = new AuthorizationServer(url, trust, tls.keys(), tls.clock());
      // RFC 8414 section 3.3. A port that only forwards to the real server, for now, fails here.
      JsonMembers metadata = server.metadata();
      if (!Failures.checked("its metadata", () -> HttpsUrl.parse(metadata.text("issuer")))
          .toString()
          .equals(url.toString())) {
        throw Failures.invalid(
            "the server at " + Printable.of(url.toString()) + " goes by another URL");
      }
      return server;
    } catch (PropolisException e) {
      throw Failures.during("cannot discover the authorization server", e);
    }
  }

  private static HttpsUrl urlOf(ServerHint hint, PropertiesFile file) {
    String endpoint = hint.tokenEndpoint();
    String base =
        endpoint.endsWith(TOKEN_PATH)
            ? endpoint.substring(0, endpoint.length() - TOKEN_PATH.length())
            : endpoint;
    HttpsUrl url = Failures.checked("the hinted URL", () -> HttpsUrl.parse(base));
    if (!FileSettings.isOnConfiguredPort(url, file)) {
      throw Failures.invalid("the hinted " + Printable.of(base) + " is not on as.port");
    }
    return url;
  }
}
