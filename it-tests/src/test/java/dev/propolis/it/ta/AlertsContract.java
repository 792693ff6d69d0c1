package dev.propolis.it.ta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.engine.internal.ta.Operation;
import dev.propolis.query.ResultVerifier;
import dev.propolis.query.WindowResult;
import dev.propolis.query.internal.audit.OutputMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A query with no window, under a host that schedules its ticks as it likes. */
@ExtendWith(TeeExtension.class)
class AlertsContract {
  private static final String ALERTS =
      "CREATE STREAM s (hr INT) WITH (topic = '"
          + Device.FILTER
          + "'); SELECT hr FROM s WHERE hr > 120 EMIT EVERY 1 s LIMIT 2";

  private final long now = System.currentTimeMillis();
  private final Device bed = new Device(0, "a");
  private long next = now / 1000;

  @Test
  void rowsBeyondATicksSizeWaitThroughARestartAndEachComesOnce(Tee tee) throws Exception {
    SignedQuery query = new SignedQuery(tee, ALERTS, "a");
    List<byte[]> sent = new ArrayList<>();
    List<byte[]> snapshot;
    Device.Sent later;
    long saved;
    try (ManualWorker worker = started(tee, query)) {
      bed.publish(now, "[{\"hr\":121},{\"hr\":70},{\"hr\":122},{\"hr\":123}]").to(worker);
      tick(worker);
      snapshot = worker.save();
      saved = next;
      later = bed.publish(now + 1, "[{\"hr\":124},{\"hr\":125}]");
      later.to(worker);
      tick(worker);
      sent.addAll(worker.sent);
    }
    try (ManualWorker worker = new ManualWorker(tee, query)) {
      worker.load(snapshot);
      next = saved;
      tick(worker);
      later.to(worker);
      tick(worker);
      sent.addAll(worker.sent);
    }

    assertThat(told(query, sent))
        .containsExactly("[] without [a]", "[121, 122]", "[123, 124]", "[]", "[125]");
  }

  @Test
  void aLostMessageAndASilentSourceAreNamedAndHoldNoRowUp(Tee tee) throws Exception {
    SignedQuery query = new SignedQuery(tee, ALERTS, "a");
    try (ManualWorker worker = started(tee, query)) {
      bed.heartbeat(now).to(worker);
      var unused = bed.publish(now + 1, "{\"hr\":130}");
      bed.publish(now + 2, "{\"hr\":140}").to(worker);
      tick(worker);
      worker.release(Readings.END);
      worker.release(next + 60);

      assertThat(told(query, worker.sent))
          .containsExactly("[] without [a]", "[140] without [a]", "[]", "[] without [a]");
    }
  }

  @Test
  void anAlertThatOnlyAHiddenRunHasLetOutIsReportedMissing(Tee tee) throws Exception {
    SignedQuery query = new SignedQuery(tee, ALERTS, "a");
    List<byte[]> shown = new ArrayList<>();
    List<byte[]> snapshot;
    try (ManualWorker worker = started(tee, query)) {
      bed.heartbeat(now).to(worker);
      snapshot = worker.save();
      worker.release(next);
      shown.addAll(worker.sent);
    }
    try (ManualWorker hidden = new ManualWorker(tee, query)) {
      hidden.load(snapshot);
      bed.publish(now + 1, "{\"hr\":130}").to(hidden);
      tick(hidden);
      snapshot = hidden.save();
    }
    try (ManualWorker worker = new ManualWorker(tee, query)) {
      worker.load(snapshot);
      tick(worker);
      shown.addAll(worker.sent);
    }

    assertThat(told(query, shown)).containsExactly("[] without [a]", "[]", "MISSING", "[]");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anAlertBeforeTheCheckpointAtWhichARunIsShownIsReportedMissing(boolean resumes, Tee tee)
      throws Exception {
    SignedQuery query = new SignedQuery(tee, ALERTS, "a");
    ResultVerifier verifier = query.verifier();
    List<byte[]> snapshot;
    try (ManualWorker worker = started(tee, query)) {
      bed.heartbeat(now).to(worker);
      snapshot = worker.save();
      worker.release(next);
      worker.accepted(Operation.checkpoint());
      worker.flush();
      told(verifier, worker.sent);
    }
    if (resumes) {
      byte[] state = verifier.state();
      verifier = query.verifier();
      verifier.resume(state);
    }
    try (ManualWorker worker = new ManualWorker(tee, query)) {
      worker.load(snapshot);
      bed.publish(now + 1, "{\"hr\":130}").to(worker);
      tick(worker);
      worker.sent.clear();
      worker.accepted(Operation.checkpoint());
      worker.flush();
      tick(worker);

      assertThat(told(verifier, worker.sent)).containsExactly("MISSING", "[]");
    }
  }

  @Test
  void aRestartFromTheCheckpointAtWhichAConsumerHasResumedMissesNothing(Tee tee) throws Exception {
    SignedQuery query = new SignedQuery(tee, ALERTS, "a");
    ResultVerifier before = query.verifier();
    List<byte[]> snapshot;
    try (ManualWorker worker = started(tee, query)) {
      bed.heartbeat(now).to(worker);
      worker.accepted(Operation.checkpoint());
      worker.flush();
      snapshot = worker.save();
      told(before, worker.sent);
    }
    ResultVerifier resumed = query.verifier();
    resumed.resume(before.state());
    try (ManualWorker worker = new ManualWorker(tee, query)) {
      worker.load(snapshot);
      tick(worker);

      assertThat(told(resumed, worker.sent)).containsExactly("[]");
    }
  }

  @Test
  void anAlertOrATickThatTheHostHasHeldBackIsDelayed(Tee tee) throws Exception {
    SignedQuery query = new SignedQuery(tee, ALERTS, "a");
    try (ManualWorker worker = new ManualWorker(tee, query)) {
      worker.release(next - 100);
      worker.release(next - 1);
      bed.publish(now - 100_000, "{\"hr\":130}").to(worker);
      tick(worker);

      assertThat(results(query.verifier(), worker.sent))
          .map(WindowResult::isDelayed)
          .containsExactly(true, false, true);
    }
  }

  @Test
  void anOverloadIsReportedAndTheOldestRowsStillLeave(Tee tee) throws Exception {
    SignedQuery query = new SignedQuery(tee, ALERTS, "a");
    try (ManualWorker worker = started(tee, query)) {
      bed.publish(
              now,
              IntStream.range(200, 700).mapToObj(hr -> "{\"hr\":" + hr + "}").toList().toString())
          .to(worker);
      tick(worker);
      tick(worker);

      assertThat(told(query, worker.sent)).endsWith("TOO_LARGE", "[200, 201]");
    }
  }

  @Test
  void anEventWithoutAValueCostsOnlyItsOwnRow(Tee tee) throws Exception {
    SignedQuery query =
        new SignedQuery(
            tee,
            ALERTS
                .replace(
                    "hr FROM s WHERE hr > 120",
                    "1200 % hr, LAG(hr) FROM s WHERE 900 / (hr - 1) < 99")
                .replace("LIMIT 2", "LIMIT 9"),
            "a");
    try (ManualWorker worker = started(tee, query)) {
      bed.publish(now, "[{\"hr\":70},{\"hr\":1},{\"hr\":0},{\"hr\":90}]").to(worker);
      tick(worker);
      bed.publish(now + 1, "{\"hr\":110}").to(worker);
      tick(worker);

      assertThat(results(query.verifier(), worker.sent))
          .map(
              tick ->
                  tick.status() + " " + tick.rows().stream().map(WindowResult.Row::values).toList())
          .endsWith("DIVISION_BY_ZERO [[10, null], [30, 0]]", "COMPLETE [[100, 90]]");
    }
  }

  @Test
  void theHostSeesTheSameWhetherOrNotThereIsAnAlert(Tee tee) throws Exception {
    assertThat(transcript(tee, 130)).isEqualTo(transcript(tee, 110));
  }

  /** The log's size varies with the clock, so it is taken out of the message's. */
  private List<Object> transcript(Tee tee, int hr) throws Exception {
    SignedQuery query = new SignedQuery(tee, ALERTS, "a");
    Device device = new Device(0, "a");
    List<Object> seen = new ArrayList<>();
    try (ManualWorker worker = new ManualWorker(tee, query)) {
      for (int tick = 0; tick < 3; tick++) {
        for (int i = 0; tick == 0 && i < 5; i++) {
          device.publish(now, "{\"hr\":" + hr + "}").to(worker);
          seen.add(worker.ta.freeBytes());
        }
        worker.compute(worker.accepted(Operation.close(tick)).closed());
        byte[] sealed = worker.accepted(Operation.output()).message();
        byte[] signed = worker.relay.open(SignedQuery.OUTPUT_TOPIC, sealed);
        seen.add(
            sealed.length
                - OutputMessage.verify(signed, query.identity.publicKey())
                    .segments()
                    .get(0)
                    .length);
        seen.add(worker.accepted(Operation.usage()).usage());
        seen.add(worker.save().stream().map(chunk -> chunk.length).toList());
      }
    }
    return seen;
  }

  private ManualWorker started(Tee tee, SignedQuery query) throws Exception {
    ManualWorker worker = new ManualWorker(tee, query);
    worker.release(next - 1);
    return worker;
  }

  private void tick(ManualWorker worker) throws Exception {
    worker.release(next++);
  }

  private static List<WindowResult> results(ResultVerifier verifier, List<byte[]> messages)
      throws Exception {
    List<WindowResult> results = new ArrayList<>();
    for (byte[] message : messages) {
      results.addAll(verifier.accept(message));
    }
    return results;
  }

  private static List<String> told(SignedQuery query, List<byte[]> messages) throws Exception {
    return told(query.verifier(), messages);
  }

  private static List<String> told(ResultVerifier verifier, List<byte[]> messages)
      throws Exception {
    return results(verifier, messages).stream()
        .map(
            tick ->
                tick.status() != WindowResult.Status.COMPLETE
                    ? tick.status().name()
                    : tick.rows().stream().map(row -> row.values().get(0)).toList()
                        + (tick.leftOut().isEmpty() ? "" : " without " + tick.leftOut()))
        .toList();
  }
}
