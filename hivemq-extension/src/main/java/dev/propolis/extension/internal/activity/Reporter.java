package dev.propolis.extension.internal.activity;

import dev.propolis.protocol.internal.activity.ActivityReport;
import dev.propolis.protocol.internal.activity.RefusalTally;
import dev.propolis.protocol.internal.activity.ReportedCertificate;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends the AS what has changed each second, and a heartbeat when nothing has. */
public final class Reporter implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Reporter.class);
  private static final Duration ROUND = Duration.ofSeconds(1);
  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final Duration PATIENCE_AT_STOP = Duration.ofSeconds(1);
  private static final Duration CERTIFICATES_LAST = Duration.ofSeconds(30);

  /** Within the AS's limit of 300 a minute. */
  private static final int REPORTS_PER_ROUND = 4;

  private static final int LONGEST_PAUSE_IN_ROUNDS = 10;

  /** A restart of the AS is over by then. */
  private static final int FAILURES_BEFORE_WARNING = 8;

  /** Where reports go. */
  public interface Server {
    CompletableFuture<String> report(String json);
  }

  private final Server server;
  private final Survey survey;
  private final RefusalTally refusals;
  private final Supplier<List<ReportedCertificate>> listeners;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(
          work -> {
            Thread made = new Thread(work, "propolis-activity");
            made.setDaemon(true);
            return made;
          });

  private Series series = new Series();
  private volatile List<ReportedCertificate> certificates = List.of();
  private long rounds;
  private long heartbeatRound;
  private long retryRound;
  private int failures;

  /** {@code listeners} reads the certificates of the broker's listeners. */
  public Reporter(
      Server server,
      Roster roster,
      Sessions sessions,
      BrokerRefusals refusals,
      Supplier<List<ReportedCertificate>> listeners) {
    this.server = server;
    survey = new Survey(roster, sessions);
    this.refusals = refusals.tally;
    this.listeners = listeners;
  }

  public void start() {
    var unused =
        thread.scheduleWithFixedDelay(
            () -> {
              try {
                round();
              } catch (InterruptedException stopping) {
                Thread.currentThread().interrupt();
              } catch (RuntimeException e) {
                onFailure(e);
              }
            },
            0,
            ROUND.toMillis(),
            TimeUnit.MILLISECONDS);
  }

  /** Says that nobody is connected, which the AS would otherwise conclude from the silence. */
  @Override
  public void close() {
    thread.shutdownNow();
    try {
      if (thread.awaitTermination(PATIENCE_AT_STOP.toMillis(), TimeUnit.MILLISECONDS)) {
        ask(
            new ActivityReport(
                0,
                0,
                0,
                List.of(),
                List.of(),
                refusals.take(ActivityReport.MAX_REFUSALS),
                certificates),
            PATIENCE_AT_STOP);
      }
    } catch (ExecutionException | TimeoutException | FormatException e) {
      LOG.debug("The AS has not taken the last report", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  void round() throws InterruptedException {
    if (rounds++ % CERTIFICATES_LAST.dividedBy(ROUND) == 0) {
      certificates =
          listeners.get().stream()
              .sorted(Comparator.comparing(ReportedCertificate::expiresAt))
              .limit(ActivityReport.MAX_CERTIFICATES)
              .toList();
    }
    if (rounds < retryRound) {
      return;
    }
    survey.advance();
    for (int sent = 0; sent < REPORTS_PER_ROUND; sent++) {
      ActivityReport report =
          series.next(
              survey,
              sent == 0 ? refusals.take(ActivityReport.MAX_REFUSALS) : List.of(),
              certificates);
      boolean hasNews =
          !report.connections().isEmpty()
              || !report.closed().isEmpty()
              || !report.refusals().isEmpty();
      if (!(hasNews || rounds >= heartbeatRound) || !send(report)) {
        return;
      }
    }
  }

  /** Returns whether the AS has taken it. */
  private boolean send(ActivityReport report) throws InterruptedException {
    series.onSending(report);
    heartbeatRound = rounds;
    try {
      boolean startOver = ask(report, PATIENCE);
      failures = 0;
      if (!startOver) {
        series.onTaken(report);
        heartbeatRound = rounds + ActivityReport.HEARTBEAT.dividedBy(ROUND);
        return true;
      }
      series = new Series();
    } catch (ExecutionException | TimeoutException | FormatException e) {
      onFailure(e);
    }
    refusals.putBack(report.refusals());
    return false;
  }

  private boolean ask(ActivityReport report, Duration patience)
      throws InterruptedException, ExecutionException, TimeoutException, FormatException {
    String answer = server.report(report.write()).get(patience.toMillis(), TimeUnit.MILLISECONDS);
    return JsonMembers.parse(answer, "answer").flag(ActivityReport.START_OVER);
  }

  private void onFailure(Exception failure) {
    retryRound = rounds + Math.min(++failures, LONGEST_PAUSE_IN_ROUNDS);
    if (failures == FAILURES_BEFORE_WARNING) {
      LOG.warn(
          "Propolis cannot tell the AS who is connected, and keeps trying. Clients are served all the same."
              + " An AS of an older release takes no such reports: {}",
          Causes.describe(failure));
    }
  }
}
