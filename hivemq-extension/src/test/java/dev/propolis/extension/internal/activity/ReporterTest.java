package dev.propolis.extension.internal.activity;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.activity.ActivityReport;
import dev.propolis.protocol.internal.activity.ReportedConnection;
import dev.propolis.protocol.internal.activity.ReportedRefusal;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The test makes the rounds, and plays the AS. */
class ReporterTest {
  private enum Mood {
    TAKES,
    IS_DOWN,
    LOSES_ANSWERS,
    HAS_FORGOTTEN
  }

  private final Roster roster = new Roster();
  private final BrokerRefusals refusals = new BrokerRefusals(roster, "known"::equals);
  private final List<ActivityReport> reports = new ArrayList<>();
  private final Map<Long, ReportedConnection> listed = new HashMap<>();
  private final Reporter reporter =
      new Reporter(this::take, roster, this::read, refusals, List::of);
  private Mood mood = Mood.TAKES;
  private CompletableFuture<Sessions.State> state =
      CompletableFuture.completedFuture(new Sessions.State(List.of(), 0));
  private int readings;

  private CompletableFuture<Sessions.State> read(String clientId) {
    readings++;
    return state;
  }

  private CompletableFuture<String> take(String json) {
    assertThat(json.getBytes(UTF_8)).hasSizeLessThan(128 * 1024);
    ActivityReport report =
        assertDoesNotThrow(() -> ActivityReport.read(JsonMembers.parse(json, "report")));
    reports.add(report);
    if (mood == Mood.IS_DOWN) {
      return CompletableFuture.failedFuture(new IOException("answered 403"));
    } else if (report.sequence() == 0) {
      listed.clear();
    } else if (mood == Mood.HAS_FORGOTTEN) {
      return CompletableFuture.completedFuture("{\"start_over\": true}");
    }
    report.connections().forEach(each -> listed.put(each.id(), each));
    report.closed().forEach(listed::remove);
    return CompletableFuture.completedFuture(
        mood == Mood.LOSES_ANSWERS ? "" : "{\"start_over\": false}");
  }

  private Roster.Entry enter(String client, String clientId) {
    return roster.enter(client, clientId, new Roster.Arrival("::1", "exporter"), Instant.EPOCH);
  }

  private void rounds(int count) throws InterruptedException {
    for (int i = 0; i < count; i++) {
      reporter.round();
    }
  }

  private void refuse(String clientId) {
    refusals.onRefusal(
        "publish_refused",
        clientId,
        "t",
        Refusal.notAuthorized(RefusalReason.OUT_OF_SCOPE, "no"),
        Instant.EPOCH);
  }

  @Test
  void anIdleBrokerSendsOnlyHeartbeats() throws Exception {
    enter("bed", "bed");

    rounds(11);

    assertThat(reports).extracting(each -> each.connections().size()).containsExactly(1, 0, 0);
  }

  @Test
  void aFleetIsReportedInFullWhileEachRoundReadsFewSessions() throws Exception {
    state =
        CompletableFuture.completedFuture(
            new Sessions.State(List.of("commands/" + "x".repeat(60)), 0));
    List<Roster.Entry> fleet =
        IntStream.range(0, 10_000).mapToObj(i -> enter("bed" + i, "bed" + i)).toList();
    rounds(10);
    assertThat(listed).hasSize(10_000);

    readings = 0;
    state = CompletableFuture.completedFuture(new Sessions.State(List.of(), 7));
    fleet.get(5000).onSubscribed();
    rounds(1);
    assertThat(readings).isLessThanOrEqualTo(Survey.UNCHANGED_PER_ROUND + 1);
    assertThat(listed.get(fleet.get(5000).id).queued()).isEqualTo(7);
    rounds(40);
    assertThat(listed.values()).allMatch(each -> each.queued() == 7);

    fleet.forEach(roster::leave);
    rounds(3);
    assertThat(listed).isEmpty();
  }

  @Test
  void aClientWithThousandsOfConnectionsHoldsUpNoOther() throws Exception {
    state =
        CompletableFuture.completedFuture(
            new Sessions.State(Collections.nCopies(16, "x".repeat(256)), 0));
    IntStream.range(0, 10_000).forEach(i -> enter("hog", "hog:" + i));
    rounds(1);
    List<Long> others =
        IntStream.range(0, 10).mapToObj(i -> enter("bed" + i, "bed" + i).id).toList();

    rounds(1);

    assertThat(listed.keySet()).containsAll(others);
  }

  @Test
  void theEndOfAConnectionThatWasTakenOverLeavesItsSuccessor() throws Exception {
    Roster.Entry old = enter("bed", "bed");
    rounds(1);
    Roster.Entry successor = enter("bed", "bed");
    roster.leave(old);

    rounds(1);

    assertThat(listed).containsOnlyKeys(successor.id);
  }

  @Test
  void aConnectionInAnUnansweredReportIsStillClosed() throws Exception {
    rounds(1);
    mood = Mood.LOSES_ANSWERS;
    Roster.Entry brief = enter("bed", "bed");
    rounds(1);
    roster.leave(brief);
    mood = Mood.TAKES;

    rounds(1);

    assertThat(listed).isEmpty();
  }

  @Test
  void aServerThatRefusesReportsIsAskedSeldomAndThenToldAll() throws Exception {
    enter("bed", "bed");
    refuse("bed");
    mood = Mood.IS_DOWN;
    rounds(100);
    assertThat(reports).hasSizeLessThan(20);

    mood = Mood.HAS_FORGOTTEN;
    await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(1))
        .until(
            () -> {
              rounds(1);
              return !listed.isEmpty();
            });
    assertThat(reports.get(reports.size() - 1).refusals())
        .extracting(ReportedRefusal::count)
        .containsExactly(1);
  }

  @Test
  void aConnectionIsListedThoughItsSessionCannotBeRead() throws Exception {
    state = CompletableFuture.failedFuture(new IOException("busy"));
    enter("bed", "bed");

    rounds(1);

    assertThat(listed).hasSize(1);
  }

  @Test
  void refusalsNameThePrincipalAndTheLastReportListsNobody() throws Exception {
    enter("bed", "any-id");
    rounds(1);
    List.of("any-id", "any-id", "known:2", "stranger").forEach(this::refuse);

    reporter.close();

    assertThat(listed).isEmpty();
    assertThat(reports.get(1).refusals())
        .extracting(ReportedRefusal::client, ReportedRefusal::count)
        .containsExactly(tuple("bed", 2), tuple("known", 1), tuple("", 1));
  }
}
