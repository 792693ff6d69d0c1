package dev.propolis.extension.internal.config;

import dev.propolis.engine.EngineSettings;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What {@code conf/config.xml} says.
 *
 * @param caFile vouches for the AS's certificate; null means the JVM's trust store
 * @param jdkTls whether the broker keeps its own TLS stack
 * @param queueSize the messages that each queue has room for at least
 * @param cnonceLifetime null if tokens need no nonce
 * @param listeners by their names in HiveMQ; those left out refuse clients without a token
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
    boolean jdkTls,
    long queueSize,
    @Nullable Duration cnonceLifetime,
    Map<String, Tokenless> listeners,
    @Nullable Tee tee) {

  /** What a listener does with a client that has no token. */
  public enum Tokenless {
    REFUSE,
    AUTHZ_INFO,
    NEXT_EXTENSION
  }

  /**
   * Which TEE runs the relay, and in how many instances.
   *
   * @param cachedKeys for each instance
   * @param storesKeys whether keys beyond the cache go to secure storage
   * @param simulatorHeapBytes for each instance; 0 leaves the simulator with OP-TEE's limits
   * @param queries how the stream TA runs each query
   * @param queryBacklogBytes how much of its messages each query may keep on disk
   */
  public record Tee(
      boolean simulator,
      String clientLibrary,
      int instances,
      int cachedKeys,
      boolean storesKeys,
      long simulatorHeapBytes,
      EngineSettings queries,
      long queryBacklogBytes) {}

  @Override
  public String toString() {
    return "ExtensionConfig[" + audience + "]";
  }
}
