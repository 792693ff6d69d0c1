package dev.propolis.proxy.internal;

import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.MqttMessages;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * What {@code propolis proxy} is told.
 *
 * @param config a client's properties file
 * @param login whether each device gives its own name and secret
 * @param origins of the web pages that may connect
 * @param data the folder for lasting sessions
 * @param metricsPort on loopback
 * @param provenance whether a protected message gets the User Properties that tell its origin
 * @param maxSilence how long a query may send nothing before its subscribers are told
 */
public record ProxySettings(
    Path config,
    InetSocketAddress address,
    boolean login,
    @Nullable Tls tls,
    List<String> origins,
    Path data,
    int maxPacketSize,
    OptionalInt metricsPort,
    boolean provenance,
    Duration maxSilence) {

  public static final int DEFAULT_MAX_PACKET_SIZE = 32 << 20;
  public static final int DEFAULT_MAX_SILENCE_SECONDS = 60;

  private static final int SMALLEST_LIMIT = 1024;

  /** The PEM files of the certificate that devices are shown. */
  public record Tls(Path chain, Path key) {}

  public ProxySettings {
    if (!address.getAddress().isLoopbackAddress() && (tls == null || !login)) {
      throw Failures.invalid(
          "any address but loopback needs TLS and a login, or the network could read and send messages in a client's name");
    }
    if (maxSilence.toSeconds() < 1) {
      throw Failures.invalid("the maximum silence must be at least a second");
    }
    if (maxPacketSize < SMALLEST_LIMIT || maxPacketSize > MqttMessages.LARGEST_PACKET) {
      throw Failures.invalid(
          "the packet size must be from "
              + SMALLEST_LIMIT
              + " to "
              + MqttMessages.LARGEST_PACKET
              + " bytes");
    }
  }

  public static Path defaultData(Path config) {
    return config.resolveSibling(config.getFileName() + ".sessions");
  }
}
