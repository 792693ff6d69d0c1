package dev.propolis.tls.internal;

import dev.propolis.tls.Exporter;
import java.util.Map;

/** What all the engines of one context use. Each part is thread-safe. */
record Shared(
    Crypto crypto, LocalKeys keys, PeerTrust trust, Map<Exporter, Derivation> exporters) {}
