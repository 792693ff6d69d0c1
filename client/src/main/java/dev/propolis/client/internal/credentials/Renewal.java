package dev.propolis.client.internal.credentials;

import static java.util.Objects.requireNonNull;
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
 * Owns a client's credentials: it alone asks for them and fills the {@link Keyring}. There is one
 * request at a time, and none follows a failure before its back-off has passed.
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

  private enum State {
    /** No broker has accepted a token yet. {@link #start} leads to CURRENT. */
    NEW,
    /** Leads to RENEWING when the credentials are due, or a caller wants newer ones. */
    CURRENT,
    /** A request is under way. Its answer leads to CURRENT, and its failure to BACKING_OFF. */
    RENEWING,
    /** Leads to RETRYING when the delay has passed, and no sooner, whoever asks. */
    BACKING_OFF,
    /** As RENEWING, but the server has failed before, so no refused call waits for it. */
    RETRYING,
    STOPPED
  }

  private final TokenSource server;
  private final Keyring keyring = new Keyring();
  private final Backoff backoff = new Backoff();
  private final TokenBucket afterRefusals =
      new TokenBucket(3, Duration.ofSeconds(10), System::nanoTime);
  // Each renewal brings a hello, and the broker closes a connection that sends more than one a
  // second after a burst of four.
  private final TokenBucket pace = new TokenBucket(3, Duration.ofSeconds(1), System::nanoTime);
  // A little before half-life, and not the same for any two clients.
  private final double shareOfLifetime = ThreadLocalRandom.current().nextDouble(0.4, 0.5);

  private volatile @Nullable String cnonce;
  private volatile @Nullable Listener listener;
  private State state = State.NEW;

  /** The outcome of the request that is under way, or of the last. */
  private CompletableFuture<Void> outcome = CompletableFuture.completedFuture(null);

  /** The credentials that this request is to replace. */
  private @Nullable Credentials replaced;

  /** The outcome of the next request, if a caller waits for one. */
  private @Nullable CompletableFuture<Void> wanted;

  private long retryAtNanos;

  public Renewal(TokenSource server) {
    this.server = server;
  }

  public Keyring keyring() {
    return keyring;
  }

  /** Blocks for the credentials of a first connection. */
  public Credentials fetchFirst() {
    Credentials first = server.fetch(cnonce);
    keyring.add(first);
    return first;
  }

  public synchronized void start(Listener heard) {
    if (state == State.NEW) {
      listener = heard;
      state = State.CURRENT;
      Threads.after(CHECK_INTERVAL).execute(this::tick);
    }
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
    if (state == State.STOPPED) {
      return CompletableFuture.failedFuture(Failures.notConnected("the client has stopped"));
    }
    if (wanted == null) {
      wanted = new CompletableFuture<>();
      Threads.POOL.execute(this::renewIfDue);
    }
    return wanted.copy();
  }

  /**
   * Completes once the listener has heard of newer credentials than those under which something was
   * refused. It fails at once while the server is failing, and when refusals have used up their
   * share of requests.
   */
  public synchronized CompletableFuture<Void> afterRefusal(Credentials refused) {
    if (keyring.latest() != refused) {
      // The listener may be about to hear of them.
      return keyring.latest() != replaced
          ? outcome.copy()
          : CompletableFuture.completedFuture(null);
    } else if (state == State.RENEWING) {
      return outcome.copy();
    } else if (state == State.CURRENT && (wanted != null || afterRefusals.take())) {
      return request();
    }
    return CompletableFuture.failedFuture(
        new PropolisException(
            PropolisException.Kind.SERVER_UNAVAILABLE, "no new token can be had now", null));
  }

  public synchronized void stop() {
    state = State.STOPPED;
    keyring.close();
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
      if (state != State.STOPPED) {
        Threads.after(CHECK_INTERVAL).execute(this::tick);
      }
    }
  }

  private void renewIfDue() {
    for (CompletableFuture<Void> begun = begin();
        begun != null;
        begun = isWanted() ? begin() : null) {
      PropolisException failure = null;
      try {
        keyring.add(server.fetch(cnonce));
        requireNonNull(listener).onRenewed();
      } catch (RuntimeException e) {
        failure = Failures.translate(e);
      }
      end(failure != null);
      if (failure != null) {
        requireNonNull(listener).onRenewalFailed(failure, keyring.latest().isLive());
      }
      Threads.complete(begun, failure);
    }
  }

  private synchronized @Nullable CompletableFuture<Void> begin() {
    Credentials latest = keyring.latest();
    boolean due =
        switch (state) {
          case CURRENT ->
              wanted != null
                  || latest.time().isInDoubt()
                  || latest.time().latest().isAfter(dueAt(latest));
          case BACKING_OFF -> System.nanoTime() - retryAtNanos >= 0;
          case NEW, RENEWING, RETRYING, STOPPED -> false;
        };
    if (!due || !pace.take()) {
      return null;
    }
    state = state == State.CURRENT ? State.RENEWING : State.RETRYING;
    outcome = requireNonNullElseGet(wanted, CompletableFuture::new);
    replaced = latest;
    wanted = null;
    return outcome;
  }

  private synchronized void end(boolean failed) {
    if (state == State.STOPPED) {
      return;
    }
    state = failed ? State.BACKING_OFF : State.CURRENT;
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
