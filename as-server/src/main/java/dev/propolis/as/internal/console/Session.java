package dev.propolis.as.internal.console;

import dev.propolis.as.internal.secrets.SecretHash;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * A login.
 *
 * @param person who this is, without doubt; the display name of an OIDC user need not be unique
 * @param account empty for a login by OIDC
 * @param issuer the provider that has vouched for the groups; empty for a login by password
 * @param owner empty for an administrator
 */
record Session(
    SecretHash secret,
    String person,
    String displayName,
    Optional<String> account,
    Optional<String> issuer,
    List<String> groups,
    Optional<String> owner,
    Instant usedAt,
    Optional<String> notice) {}
