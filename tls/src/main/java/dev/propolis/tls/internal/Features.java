package dev.propolis.tls.internal;

/** What a context's engines do that {@code SSLContext.init} has no parameter for. */
public record Features(SessionFactory sessions, ServerFeatures server, ClientFeatures client) {}
