package dev.propolis.tools.internal.install.certificates;

import dev.propolis.protocol.internal.crypto.TlsKeyPairs;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.ServerIdentity;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Keeps a broker from passing for the authorization server. Propolis's own CAs see to that by being
 * two; this is for the certificates and CAs that an operator brings, such as one with a wildcard.
 */
record Separation(ServerHolder server, List<BrokerHolder> brokers) {
  /** What one server shows, if this folder has that, and the CAs that are trusted for it. */
  record Side(Optional<ServerIdentity> identity, List<X509Certificate> cas) {
    static Side of(Holder holder) throws IOException, CommandException {
      return new Side(
          holder.hasIdentity() ? Optional.of(holder.identity()) : Optional.empty(), holder.cas());
    }
  }

  /** Refuses to make {@code planned} the side of {@code changed}, if that ends the separation. */
  void check(Holder changed, Side planned)
      throws IOException, CommandException, GeneralSecurityException {
    for (BrokerHolder broker : brokers) {
      if (changed.equals(server)) {
        check(planned, Side.of(broker), broker.audience());
      } else if (changed.equals(broker)) {
        check(Side.of(server), planned, broker.audience());
      }
    }
  }

  private void check(Side ofServer, Side ofBroker, String audience)
      throws IOException, CommandException, GeneralSecurityException {
    if (ofBroker.identity.isEmpty()) {
      return;
    }
    ServerIdentity held = ofBroker.identity.get();
    // The broker's host can lengthen its chain by any public certificate.
    List<X509Certificate> chain = new ArrayList<>(held.chain());
    ChainCheck.caOf(chain, ofBroker.cas).ifPresent(chain::add);
    boolean isTrustedAsServer = ChainCheck.caOf(chain, ofServer.cas).isPresent();
    if (ofServer
        .identity
        .filter(own -> TlsKeyPairs.isKeyOf(held.key(), own.certificate()))
        .isPresent()) {
      throw refusal(audience, "the two would share a key");
    } else if (isTrustedAsServer && held.certificate().getBasicConstraints() >= 0) {
      throw refusal(audience, "its certificate can issue others under a CA of the server's");
    } else if (isTrustedAsServer && ChainCheck.isFor(held.certificate(), server.host())) {
      throw refusal(
          audience,
          "its certificate is also for " + server.host() + ", under a CA of the server's");
    }
  }

  private static CommandException refusal(String audience, String cause) {
    return new CommandException(
        "the broker %s could then pass for the authorization server, since %s; give each a certificate and key of its own"
            .formatted(audience, cause));
  }
}
