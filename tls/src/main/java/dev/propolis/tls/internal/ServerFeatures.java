package dev.propolis.tls.internal;

import java.security.PublicKey;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The contents of a {@code ServerOptions}. Null turns a feature off. */
public record ServerFeatures(
    @Nullable Function<byte[], Optional<byte[]>> preSharedKeys,
    @Nullable Predicate<PublicKey> rawClientKeys,
    @Nullable String applicationProtocol,
    @Nullable Integer helloExtension) {

  /** What remains for an engine that needs a certificate from every client. */
  ServerFeatures certificatesOnly() {
    return new ServerFeatures(null, null, applicationProtocol, helloExtension);
  }
}
