package dev.propolis.extension.internal.config;

import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What {@code conf/config.xml} says.
 *
 * @param caFile vouches for the AS's certificate; null means the JVM's trust store
 * @param tee null on a broker without sealed topics
 */
public record ExtensionConfig(
    HttpsUrl serverUrl,
    String issuer,
    @Nullable Path caFile,
    VerifyingKey rootKey,
    String audience,
    String brokerSecret,
    Secret tokenKey,
    boolean bindClientId,
    @Nullable Tee tee) {

  /** Which TEE runs the relay, and in how many instances. */
  public record Tee(boolean simulator, String clientLibrary, int instances) {}

  @Override
  public String toString() {
    return "ExtensionConfig[" + audience + "]";
  }
}
