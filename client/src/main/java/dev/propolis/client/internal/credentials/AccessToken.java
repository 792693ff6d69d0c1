package dev.propolis.client.internal.credentials;

import dev.propolis.protocol.internal.stream.ClientQueries;
import java.security.PublicKey;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A token, and what the authorization server says about it.
 *
 * @param brokerKey the key that the broker's certificate must have (RFC 9201's {@code rs_cnf})
 * @param replacedAt the revision at which its holder took the place of another device, or 0
 */
public record AccessToken(
    String value,
    TokenKey key,
    Duration lifetime,
    @Nullable PublicKey brokerKey,
    TokenLimits limits,
    ClientQueries queries,
    long replacedAt) {

  @Override
  public String toString() {
    return "AccessToken[redacted]";
  }
}
