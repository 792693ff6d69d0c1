package dev.propolis.tls.internal;

/** What all the engines of one context use. Each part is thread-safe. */
record Shared(Crypto crypto, LocalKeys keys, PeerTrust trust, Features features) {}
