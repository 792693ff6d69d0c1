package dev.propolis.client.internal.credentials;

import static java.util.Objects.requireNonNullElseGet;

import com.hivemq.client.mqtt.mqtt5.datatypes.Mqtt5UserProperties;
import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.support.Backoff;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.MqttMessages;
import dev.propolis.client.internal.support.Threads;
import dev.propolis.protocol.internal.ace.ServerHint;
import dev.propolis.protocol.internal.rate.TokenBucket;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Alone fills the keyring, and keeps its credentials fresh. Every token request goes through here,
 * one at a time, and none follows a failure before its back-off has passed.
 */
@SuppressWarnings("ReferenceEquality") // Each answer of the server is its own Credentials instance.
public final class Renewal {
  private static final Duration CHECK_INTERVAL = Duration.ofSeconds(1);
  private static final Pattern CNONCE = Pattern.compile("[A-Za-z0-9_-]{1,128}");

  /** Hears how renewals end, before whoever has asked for them does. */
  public interface Listener {
    void onRenewed();

    void onRenewalFailed(PropolisException cause, boolean stillLive);
  }

  private final TokenSource server;
  private final Keyring keyring;
  private final Listener listener;
  private final Backoff backoff = new Backoff();
  private final TokenBucket afterRefusals =
      new TokenBucket(3, Duration.ofSeconds(10), System::nanoTime);
  // Each renewal brings a hello, and the broker closes a connection that sends more than one a
  // second after a burst of four.
  private final TokenBucket pace = new TokenBucket(3, Duration.ofSeconds(1), System::nanoTime);
  // A little before half-life, and not the same for any two clients.
  private final double shareOfLifetime = ThreadLocalRandom.current().nextDouble(0.4, 0.5);
  private volatile @Nullable String cnonce;

  private @Nullable CompletableFuture<Void> running;
  private @Nullable CompletableFuture<Void> wanted;
  private boolean failing;
  private long retryAtNanos;
  private boolean stopped;

  public Renewal(TokenSource server, Keyring keyring, Listener listener) {
    this.server = server;
    this.keyring = keyring;
    this.listener = listener;
  }

  /** Blocks for the credentials of a first connection. */
  public Credentials fetchFirst() {
    Credentials first = server.fetch(cnonce);
    keyring.add(first);
    return first;
  }

  public void start() {
    Threads.after(CHECK_INTERVAL).execute(this::tick);
  }

  /**
   * Keeps a hinted cnonce for the next request (RFC 9200 section 5.3.1). Nothing else in a hint is
   * taken, and nothing for which the server would refuse that request.
   */
  public void onHints(Mqtt5UserProperties properties) {
    Optional<String> hint = MqttMessages.property(properties, ServerHint.PROPERTY);
    try {
      if (hint.isPresent()) {
        cnonce =
            ServerHint.parse(hint.get()).cnonce().filter(CNONCE.asMatchPredicate()).orElse(null);
      }
    } catch (FormatException e) {
      // A broker that needs a cnonce says so when it refuses the next token.
    }
  }

  /** Renews however young the credentials are, and returns how the next request ends. */
  public synchronized CompletableFuture<Void> request() {
    if (stopped) {
      return CompletableFuture.failedFuture(Failures.notConnected("the client has stopped"));
    }
    if (wanted == null) {
      wanted = new CompletableFuture<>();
      Threads.POOL.execute(this::renewIfDue);
    }
    return wanted.copy();
  }

  /**
   * Gets newer credentials than those under which something was refused. It fails at once while the
   * server is failing, and when refusals have used up their share of requests.
   */
  public synchronized CompletableFuture<Void> afterRefusal(Credentials refused) {
    CompletableFuture<Void> shared = running == null ? wanted : running;
    if (keyring.latest() != refused) {
      return CompletableFuture.completedFuture(null);
    } else if (!failing && shared != null) {
      return shared.copy();
    } else if (!failing && afterRefusals.take()) {
      return request();
    }
    return CompletableFuture.failedFuture(
        new PropolisException(
            PropolisException.Kind.SERVER_UNAVAILABLE, "no new token can be had now", null));
  }

  public synchronized void stop() {
    stopped = true;
    if (wanted != null) {
      Threads.complete(wanted, Failures.notConnected("the client has stopped"));
    }
  }

  public Instant dueAt(Credentials credentials) {
    return credentials.after(shareOfLifetime);
  }

  private void tick() {
    renewIfDue();
    synchronized (this) {
      if (!stopped) {
        Threads.after(CHECK_INTERVAL).execute(this::tick);
      }
    }
  }

  private void renewIfDue() {
    for (CompletableFuture<Void> outcome = begin(); outcome != null; outcome = begin()) {
      PropolisException failure = null;
      try {
        keyring.add(server.fetch(cnonce));
        listener.onRenewed();
      } catch (RuntimeException e) {
        failure = Failures.translate(e);
      }
      end(failure != null);
      if (failure != null) {
        listener.onRenewalFailed(failure, keyring.latest().isLive());
      }
      Threads.complete(outcome, failure);
      if (!isWanted()) {
        return;
      }
    }
  }

  private synchronized @Nullable CompletableFuture<Void> begin() {
    Credentials latest = keyring.latest();
    boolean due =
        failing
            ? System.nanoTime() - retryAtNanos >= 0
            : wanted != null
                || latest.time().isInDoubt()
                || latest.time().latest().isAfter(dueAt(latest));
    if (stopped || running != null || !due || !pace.take()) {
      return null;
    }
    running = requireNonNullElseGet(wanted, CompletableFuture::new);
    wanted = null;
    return running;
  }

  private synchronized void end(boolean failed) {
    running = null;
    failing = failed;
    if (failed) {
      retryAtNanos = System.nanoTime() + backoff.next().toNanos();
    } else {
      backoff.reset();
    }
  }

  private synchronized boolean isWanted() {
    return wanted != null;
  }
}
