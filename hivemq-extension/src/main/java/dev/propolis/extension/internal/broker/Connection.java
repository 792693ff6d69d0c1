package dev.propolis.extension.internal.broker;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** One client's connection. */
public interface Connection {
  String clientId();

  /** Whether CONNECT had an empty Client Identifier, so that the broker has made one up. */
  boolean hasAssignedId();

  /**
   * Replaces an assigned Client Identifier while CONNECT is being authenticated, and returns the
   * connection under the new one.
   */
  Connection reassign(String clientId);

  boolean isMqtt5();

  /** Whether packets still pass. Use it on the connection's thread. */
  boolean isOpen();

  /** Returns the TLS session, or null on a listener without TLS. */
  @Nullable SSLSession tlsSession();

  /** Returns the Will of the CONNECT that is being authenticated. */
  Message.@Nullable Will will();

  /**
   * Puts {@code guard} between the client and the broker. Call it before admitting the client.
   * Returns false if the connection has closed.
   */
  boolean guard(PacketGuard guard);

  /** Runs {@code task} on the connection's thread. If it throws, the connection closes. */
  void execute(Runnable task);

  /** Returns the connection's thread, which others share. Waking it once for many is cheaper. */
  Executor thread();

  /**
   * Runs {@code task} now. If it throws, the connection closes. Use it on the connection's thread.
   */
  void runOrClose(Runnable task);

  /**
   * Runs {@code step} on the connection's thread once that has done what it has in hand, or before
   * the client is sent anything, if that comes first. Use it on that thread.
   */
  void beforeNextPacket(Runnable step);

  /** Like {@link #execute}, after a delay. */
  Future<?> schedule(Runnable task, Duration delay);

  /**
   * Sends the client messages of our own at QoS 0, by topic, whatever it has subscribed to. {@code
   * written} runs on the connection's thread once they have left.
   */
  void send(List<Map.Entry<String, byte[]>> messages, Runnable written);

  /** Keeps the broker from publishing the Will. */
  void withholdWill();

  /** Has the session end with the connection. Call it from {@link PacketGuard#onClosed}. */
  void discardSession();

  /** Stops or resumes reading from the client. */
  void pauseReading(boolean paused);

  /** Stops or resumes taking messages from the client's queue. */
  void pauseDeliveries(boolean paused);

  /**
   * Closes, in MQTT 5 after a DISCONNECT. From then on nothing passes, and deliveries stay queued.
   */
  void disconnect(Refusal refusal);
}
