package dev.propolis.proxy.internal.queries;

import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.credentials.TokenSource;
import dev.propolis.client.internal.e2e.Mqtls;
import dev.propolis.client.internal.e2e.PublisherKeys;
import dev.propolis.client.internal.e2e.SubscriberKeys;
import dev.propolis.client.internal.incoming.Handlers;
import dev.propolis.client.internal.incoming.InboundQueue;
import dev.propolis.client.internal.incoming.Inbox;
import dev.propolis.client.internal.queries.OpenWindows;
import dev.propolis.client.internal.session.ConnectSettings;
import dev.propolis.client.internal.session.Goodbye;
import dev.propolis.client.internal.session.ReconnectSettings;
import dev.propolis.client.internal.session.Session;
import dev.propolis.client.internal.session.SessionSettings;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.transport.Connection;
import dev.propolis.client.internal.transport.Route;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.proxy.internal.status.Status;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Delayed;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Sends the heartbeats of devices that have published and left, so that the windows with their
 * events close. For each, it connects briefly in the device's name when a window has ended.
 */
public final class StandIns implements AutoCloseable {
  private static final int AT_ONCE = 8;
  private static final int MAX_WAITING = 10_000;
  private static final int TRIES = 5;
  private static final long MARGIN_MILLIS = 100;
  private static final long RETRY_MILLIS = 4000;
  private static final int SMALL_PACKETS = 64 * 1024;

  private record Key(String principal, Set<TopicFilter> filters) {}

  private final Route route;
  private final Status status;
  private final Map<Key, Future<?>> waiting = new HashMap<>();
  private final LeavingSources withRuns = new LeavingSources();
  private final ScheduledThreadPoolExecutor threads =
      new ScheduledThreadPoolExecutor(AT_ONCE, new DefaultThreadFactory("propolis-stand-in", true));

  public StandIns(Route route, Status status) {
    this.route = route;
    this.status = status;
    threads.setRemoveOnCancelPolicy(true);
  }

  /** {@code session} has stopped, and {@code login} gives further tokens of its client. */
  public void onLeft(Session session, TokenSource login) {
    session
        .sources()
        .openWindows()
        .ifPresent(
            open ->
                plan(
                    new Key(session.principal(), open.filters()),
                    open,
                    login,
                    open.firstEnd() - session.now().toEpochMilli() + MARGIN_MILLIS,
                    TRIES));
  }

  /** Completes once the stand-ins that may have this client's runs now have stopped them. */
  public CompletableFuture<Void> ended(String principal) {
    return withRuns.ended(principal);
  }

  @Override
  public synchronized void close() {
    threads.shutdownNow();
  }

  /** A later connection's messages have done the work of an earlier one's heartbeats. */
  private synchronized void plan(
      Key key, OpenWindows open, TokenSource login, long delayMillis, int tries) {
    Optional.ofNullable(waiting.remove(key)).ifPresent(earlier -> earlier.cancel(false));
    if (!threads.isShutdown() && waiting.size() < MAX_WAITING) {
      waiting.put(
          key,
          threads.schedule(
              () -> standIn(key, open, login, tries), delayMillis, TimeUnit.MILLISECONDS));
    }
  }

  private synchronized void planUnlessReplaced(
      Key key, OpenWindows open, TokenSource login, long delayMillis, int tries) {
    if (!waiting.containsKey(key)) {
      plan(key, open, login, delayMillis, tries);
    }
  }

  private void standIn(Key key, OpenWindows open, TokenSource login, int tries) {
    synchronized (this) {
      waiting.computeIfPresent(
          key,
          (same, planned) ->
              ((Delayed) planned).getDelay(TimeUnit.NANOSECONDS) > 0 ? planned : null);
    }
    Session session = sessionOf(login);
    Runnable onStopped = () -> {};
    try {
      session.sources().standIn();
      session.connect().join();
      onStopped = withRuns.add(key.principal());
      session.sources().standInFor(open).join();
    } catch (CompletionException e) {
      PropolisException cause = Failures.translate(e);
      status.onEvent(
          key.principal(), "heartbeat_failed", "cannot close its windows: " + cause.getMessage());
      if (tries > 1 && cause.kind() != PropolisException.Kind.TOKEN_REFUSED) {
        planUnlessReplaced(key, open, login, RETRY_MILLIS, tries - 1);
      }
    } finally {
      session.disconnect(Goodbye.NORMAL).join();
      onStopped.run();
    }
    session
        .sources()
        .openWindows()
        .ifPresent(
            still ->
                planUnlessReplaced(
                    key,
                    still,
                    login,
                    still.firstEnd() - session.now().toEpochMilli() + MARGIN_MILLIS,
                    TRIES));
  }

  private Session sessionOf(TokenSource login) {
    Duration maxAge = Inbox.Settings.usualMaxAge(Duration.ZERO);
    return new Session(
        new SessionSettings(
            new ConnectSettings(
                ":stand-in-" + HexFormat.of().formatHex(Entropy.bytes(8)),
                Duration.ZERO,
                true,
                Duration.ofMinutes(1),
                1,
                SMALL_PACKETS,
                Optional::empty,
                List.of()),
            ReconnectSettings.NEVER,
            new Inbox.Settings(new Handlers(null), false, maxAge, null),
            new InboundQueue.Limits(SMALL_PACKETS, SMALL_PACKETS),
            new Mqtls.Settings(new PublisherKeys(), new SubscriberKeys(maxAge, null), null)),
        login,
        new Connection(route),
        new Events(event -> {}));
  }
}
