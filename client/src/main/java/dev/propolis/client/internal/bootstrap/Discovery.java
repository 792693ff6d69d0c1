package dev.propolis.client.internal.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.server.Account;
import dev.propolis.client.internal.server.AuthorizationServer;
import dev.propolis.client.internal.server.HttpSettings;
import dev.propolis.client.internal.server.ServerTrust;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.transport.Addresses;
import dev.propolis.client.internal.transport.Route;
import dev.propolis.client.internal.transport.ShortConnections;
import dev.propolis.protocol.internal.ace.ServerHint;
import dev.propolis.protocol.internal.discovery.KeyHash;
import dev.propolis.protocol.internal.discovery.ServerProof;
import dev.propolis.protocol.internal.discovery.SharedSecret;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.protocol.internal.wire.Printable;
import java.net.InetSocketAddress;
import java.net.URLEncoder;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds the authorization server by the broker's hint, which is not trusted (RFC 9200 section 5.1).
 */
final class Discovery {
  private static final String TOKEN_PATH = "/token";

  private Discovery() {}

  /** A server that will be sent nothing under a certificate that its key does not vouch for. */
  record Found(AuthorizationServer server, KeyHash key) {}

  /**
   * Returns the hinted server, once it has proved who it is. No secret has been sent to it by then.
   */
  static Found find(
      Route route,
      TlsSettings tls,
      HttpSettings http,
      PropertiesFile file,
      @Nullable Account account) {
    try {
      Function<ProofRequests, ServerProof> prover = proverFor(file, account);
      // A hint's audience is never taken: a broker that named another could relay our proofs to it.
      Addresses addresses = new Addresses(route.network());
      ShortConnections.Directions directions =
          addresses.tryEach(new ShortConnections(route, addresses)::askForHint);
      HttpsUrl url = urlOf(directions.hint(), file);
      ServerTrust.Condition notTheBroker =
          certificate -> {
            for (InetSocketAddress broker : route.network().brokers()) {
              new NotTheBroker(
                      broker.getHostString(),
                      directions.brokerCertificate(),
                      url.endpoint("/").getHost(),
                      tls.serverTrustSource() == TlsSettings.TrustSource.SHARED_WITH_BROKER)
                  .check(certificate);
            }
          };
      ProofRequests requests = new ProofRequests(url, tls.serverTrust().onlyIf(notTheBroker), http);
      ServerProof proof = prover.apply(requests);
      // A port that only forwards to the real server, for now, fails here.
      if (!proof.url().equals(url.toString())) {
        throw Failures.invalid(
            "the server at " + Printable.of(url.toString()) + " goes by another URL");
      }
      ProvedCertificates proved = new ProvedCertificates(requests, proof.key());
      ServerTrust trust =
          tls.serverTrust()
              .onlyIf(
                  certificate -> {
                    notTheBroker.check(certificate);
                    proved.check(certificate);
                  });
      return new Found(new AuthorizationServer(url, trust, http, tls.clock()), proof.key());
    } catch (PropolisException e) {
      throw Failures.during("cannot discover the authorization server", e);
    }
  }

  /** A certificate alone proves nothing, since its CA may also vouch for the broker's host. */
  private static Function<ProofRequests, ServerProof> proverFor(
      PropertiesFile file, @Nullable Account account) {
    Optional<KeyHash> key = FileSettings.serverKey(file);
    if (key.isPresent()) {
      return requests -> requests.signedBy(key.get());
    } else if (account instanceof SecretAccount known) {
      return requests ->
          requests.vouchedFor(URLEncoder.encode(known.name(), UTF_8), known.shared());
    } else if (account == null && file.has(Setting.ENROLMENT_CODE)) {
      return requests ->
          requests.vouchedFor("", SharedSecret.of(file.required(Setting.ENROLMENT_CODE)));
    }
    throw file.invalid(
        "without a code or a secret nothing tells the server from an impostor; set as.url");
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
