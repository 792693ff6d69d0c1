package dev.propolis.client.internal;

import dev.propolis.client.PropolisException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/** Keeps the keyring's credentials fresh, from the first connect until it is stopped. */
final class Renewal {
  private static final Duration CHECK_INTERVAL = Duration.ofSeconds(1);

  /** Hears how renewals end. */
  interface Listener {
    void onRenewed();

    void onRenewalFailed(PropolisException cause, boolean stillLive);
  }

  private final Supplier<Credentials> server;
  private final Keyring keyring;
  private final Listener listener;
  private final Backoff backoff = new Backoff();
  // A little before half-life, and not the same for any two clients.
  private final double shareOfLifetime = ThreadLocalRandom.current().nextDouble(0.4, 0.5);
  private volatile boolean wanted;
  private volatile boolean stopped;

  Renewal(Supplier<Credentials> server, Keyring keyring, Listener listener) {
    this.server = server;
    this.keyring = keyring;
    this.listener = listener;
  }

  void start() {
    Threads.after(CHECK_INTERVAL).execute(this::check);
  }

  /** Renews at the next check, however young the credentials are. */
  void request() {
    wanted = true;
  }

  void stop() {
    stopped = true;
  }

  private void check() {
    if (stopped) {
      return;
    }
    Duration wait = CHECK_INTERVAL;
    try {
      if (wanted || keyring.latest().isDueForRenewal(shareOfLifetime)) {
        keyring.add(server.get());
        wanted = false;
        backoff.reset();
        listener.onRenewed();
      }
    } catch (RuntimeException e) {
      wait = wait.plus(backoff.next());
      listener.onRenewalFailed(Failures.translate(e), keyring.latest().isLive());
    }
    Threads.after(wait).execute(this::check);
  }
}
