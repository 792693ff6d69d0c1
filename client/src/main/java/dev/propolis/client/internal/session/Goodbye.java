package dev.propolis.client.internal.session;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What DISCONNECT says.
 *
 * @param sessionExpiry null to leave it as CONNECT has set it
 */
public record Goodbye(boolean withWill, @Nullable Duration sessionExpiry) {

  public static final Goodbye NORMAL = new Goodbye(false, null);
}
