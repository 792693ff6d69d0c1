package dev.propolis.consumer.internal;

import dev.propolis.client.PropolisException;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.internal.server.QueryDescription;
import dev.propolis.client.internal.session.Session;
import dev.propolis.client.stream.DeployedQuery;
import dev.propolis.protocol.internal.rate.TokenBucket;
import dev.propolis.protocol.internal.stream.QueryPrincipal;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.stream.Column;
import dev.propolis.query.ResultVerifier;
import dev.propolis.query.ViolationException;
import dev.propolis.query.WindowResult;
import dev.propolis.query.internal.manifest.Manifest;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Verifies one query's output for a session, through new deployments and outages. Its methods may
 * block for the authorization server, and call the listener one at a time.
 */
public final class QueryFollower {
  /** The messages from before a loss may still be waiting for their handler. */
  private static final Duration TIME_TO_MEET_A_GAP = Duration.ofSeconds(30);

  /** Results wait for the memberships, and the server may hang. */
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(3);

  private static final int CHECKS_TO_RECOVER = 5;

  /** Hears what has been verified, and what has not. */
  public interface Listener {
    void onResult(WindowResult result, List<Column> columns);

    void onViolation(ViolationException violation);
  }

  private record Deployment(DeployedQuery query, ResultVerifier verifier, boolean paced) {}

  private final Session session;
  private final String name;
  private final UnaryOperator<ResultVerifier.Builder> settings;
  private final Listener listener;
  private final TokenBucket questions = new TokenBucket(3, Duration.ofSeconds(5), System::nanoTime);
  private volatile Deployment current;
  private long losses;
  private long gapsAllowedUntil = System.nanoTime();
  private ViolationException.@Nullable Kind outage;
  private int goodChecks;
  private @Nullable WindowResult lastTold;

  /**
   * Asks the server for the query.
   *
   * @throws PropolisException if it is down, or has no such query for this client
   */
  public QueryFollower(
      Session session,
      String name,
      UnaryOperator<ResultVerifier.Builder> settings,
      Listener listener)
      throws ViolationException {
    this.session = session;
    this.name = name;
    this.settings = settings;
    this.listener = listener;
    losses = session.losses();
    current = deploymentOf(describe());
  }

  public ResultVerifier verifier() {
    return current.verifier();
  }

  /**
   * Ignores a message that is not the TA's, or any client that may publish there could raise the
   * alarm.
   */
  public synchronized void accept(ReceivedMessage message) {
    if (!message.origin().equals(Optional.of(name + QueryPrincipal.SUFFIX))) {
      return;
    }
    if (session.losses() != losses) {
      losses = session.losses();
      gapsAllowedUntil = System.nanoTime() + TIME_TO_MEET_A_GAP.toNanos();
    }
    if (System.nanoTime() - gapsAllowedUntil < 0) {
      verifier().allowGap();
    }
    verify(message.payload());
  }

  /** Reports silence and delay, once for each outage. Call it about once a second. */
  public synchronized void check() {
    try {
      verifier().checkAlive();
      if (outage != null && ++goodChecks >= CHECKS_TO_RECOVER) {
        outage = null;
      }
    } catch (ViolationException e) {
      report(e);
    }
  }

  private void verify(byte[] payload) {
    List<WindowResult> results;
    try {
      results = verifier().accept(payload);
    } catch (ViolationException e) {
      boolean unknown = e.kind() == ViolationException.Kind.FORGED;
      if (unknown && moveToSuccessor()) {
        verify(payload);
      } else if (!unknown
          || verifier().isFollowing()
          || !verifier().isOfAnotherDeployment(payload)) {
        // Until its first checkpoint, a session can still be sent an earlier deployment's queue.
        report(e);
      }
      return;
    }
    for (WindowResult result : results) {
      if (!current.paced() || isNews(result)) {
        lastTold = result;
        listener.onResult(result, verifier().columns());
      }
    }
  }

  /** A query with no window has a result for each tick, and most say nothing. */
  private boolean isNews(WindowResult tick) {
    WindowResult last = lastTold;
    return last == null
        || tick.status() != last.status()
        || !Set.copyOf(tick.leftOut()).equals(Set.copyOf(last.leftOut()))
        || !tick.faults().isEmpty()
        || !tick.rows().isEmpty();
  }

  private void report(ViolationException violation) {
    goodChecks = 0;
    if (violation.kind().isTampering() || violation.kind() != outage) {
      // The next tick then shows that results are back.
      lastTold = null;
      listener.onViolation(violation);
    }
    outage = violation.kind();
  }

  private boolean moveToSuccessor() {
    try {
      DeployedQuery latest = questions.take() ? describe() : current.query();
      if (Arrays.equals(latest.manifest(), current.query().manifest())) {
        return false;
      }
      current = deploymentOf(latest);
      lastTold = null;
      return true;
    } catch (PropolisException | ViolationException e) {
      return false;
    }
  }

  private Deployment deploymentOf(DeployedQuery query) throws ViolationException {
    ResultVerifier verifier =
        settings
            .apply(
                ResultVerifier.builder(
                        query.rootKey(), query.manifest(), after -> membershipsOf(query, after))
                    .clock(new SessionClock(session)))
            .build();
    try {
      return new Deployment(
          query, verifier, Manifest.read(query.manifest()).program().windows().isPaced());
    } catch (FormatException e) {
      throw new IllegalStateException("a verified manifest cannot be read", e);
    }
  }

  /** While the server is down, or has another deployment, the sources stay as they were. */
  private List<byte[]> membershipsOf(DeployedQuery query, int after) {
    DeployedQuery now =
        QueryDescription.fetch(session.server(), name, after)
            .exceptionally(failure -> query)
            .completeOnTimeout(query, LONGEST_WAIT.toMillis(), TimeUnit.MILLISECONDS)
            .join();
    return (Arrays.equals(now.manifest(), query.manifest()) ? now : query).memberships();
  }

  private DeployedQuery describe() {
    return QueryDescription.fetchAll(session.server(), name, 0);
  }
}
