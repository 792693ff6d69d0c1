package dev.propolis.as.internal.credentials;

import dev.propolis.as.internal.secrets.IssuedSecret;
import java.time.Instant;
import java.util.Optional;

/** A client's new secret, on its way to the one answer that shows it. */
public record ClientSecret(IssuedSecret secret, Optional<Instant> expiresAt) {}
