package dev.propolis.client;

import dev.propolis.client.internal.bootstrap.Profile;
import dev.propolis.client.internal.support.Backoff;
import java.time.Duration;

/** Sets when a client tries again to connect. */
public final class ReconnectBuilder {
  private final PropolisClientBuilder parent;
  private final Profile profile;

  ReconnectBuilder(PropolisClientBuilder parent, Profile profile) {
    this.parent = parent;
    this.profile = profile;
  }

  /**
   * Sets the delays between attempts, which double from {@code first} to {@code longest}. Each is
   * shortened by up to half, at random. The defaults are 250 milliseconds and 30 seconds.
   */
  public ReconnectBuilder delays(Duration first, Duration longest) {
    profile.reconnectDelays = new Backoff.Delays(first, longest);
    return this;
  }

  /**
   * Has {@code connect} keep trying while the broker or the authorization server cannot be reached,
   * for a device that starts before its network. Each failed attempt is a {@link
   * ClientEvent.Kind#CONNECTION_LOST}. A refusal still ends the call.
   */
  public ReconnectBuilder retryFirstConnect(boolean retry) {
    profile.retryFirstConnect = retry;
    return this;
  }

  /** Returns the client's builder, which has these settings. */
  public PropolisClientBuilder applyReconnect() {
    return parent;
  }
}
