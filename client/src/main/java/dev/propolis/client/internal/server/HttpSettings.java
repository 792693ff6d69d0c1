package dev.propolis.client.internal.server;

import java.net.Proxy;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.KeyManager;
import org.jspecify.annotations.Nullable;

/**
 * How a client reaches the authorization server, whichever that is.
 *
 * @param proxy null for the JVM's choice
 * @param timeout for connecting, and for each read
 */
public record HttpSettings(List<KeyManager> keys, @Nullable Proxy proxy, Duration timeout) {
  public static final HttpSettings USUAL =
      new HttpSettings(List.of(), null, Duration.ofSeconds(20));
}
