package dev.propolis.tls.internal;

import dev.propolis.tls.Exporter;
import java.util.Map;

/** What a context's engines do that {@code SSLContext.init} has no parameter for. */
public record Features(
    Map<Exporter, Derivation> exporters, ServerOffer server, ClientOffer client) {
  public Features(Map<Exporter, Derivation> exporters, ServerOffer server) {
    this(exporters, server, ClientOffer.NONE);
  }
}
