package dev.propolis.it.ta;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.engine.internal.ta.Operation;
import dev.propolis.engine.internal.ta.Status;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A query's lookup table, which comes sealed with its memberships. */
@ExtendWith(TeeExtension.class)
class LookupContract {
  private static final String DECLARATIONS =
      "CREATE STREAM s (hr INT, patient VARCHAR(24)) WITH (topic = '"
          + Device.FILTER
          + "');"
          + "CREATE TABLE limits (most INT, name VARCHAR(8) PRIMARY KEY);";
  private static final String TOO_HIGH =
      DECLARATIONS
          + "SELECT SUM(hr) AS total FROM s JOIN limits ON name = SOURCE() AND hr > most GROUP BY TUMBLINGWINDOW(ss, 1)";

  private final Device bed = new Device(0, "a");

  private static Map<String, List<String>> limit(int most) {
    return Map.of(
        "name", List.of("z", "a", "patient1"), "most", List.of("1", Integer.toString(most), ""));
  }

  @Test
  void aNewTableAppliesAtOnceAndTheOpenWindowGoesOn(Tee tee) throws Exception {
    SignedQuery query = new SignedQuery(tee, TOO_HIGH, "a");
    byte[] first = query.changeTable(limit(100));
    try (ManualWorker worker = new ManualWorker(tee, query)) {
      bed.publish(1, "[{\"hr\":90},{\"hr\":110}]").to(worker);
      worker.accepted(Operation.membership(query.changeTable(limit(200))));
      worker.refuses(Status.OUT_OF_ORDER, Operation.membership(first));
      bed.publish(2, "[{\"hr\":190},{\"hr\":1000}]").to(worker);
      bed.heartbeat(1000).to(worker);
      worker.release(0);

      assertThat(worker.verified()).containsExactly("0: COMPLETE [[1110]]");
      assertThat(new String(first, ISO_8859_1)).as("a row in the clear").doesNotContain("atient1");
    }
  }

  @ParameterizedTest
  @CsvSource({"100, TOO_LARGE", "200, COMPLETE [[300]]"})
  void aWindowThatHasMetAnOutdatedTableGivesNoRows(int most, String first, Tee tee)
      throws Exception {
    SignedQuery query = new SignedQuery(tee, TOO_HIGH, "a");
    query.changeTable(limit(200));
    byte[] heldBack = query.changeTable(limit(most), Instant.now().minusSeconds(3600));
    List<byte[]> snapshot;
    try (ManualWorker hidden = new ManualWorker(tee, query)) {
      bed.publish(1, "[{\"hr\":150},{\"hr\":300}]").to(hidden);
      hidden.accepted(Operation.membership(heldBack));
      snapshot = hidden.save();
    }
    query.memberships.set(0, heldBack);
    try (ManualWorker worker = new ManualWorker(tee, query)) {
      worker.load(snapshot);
      bed.publish(1000, "{\"hr\":400}").to(worker);
      bed.heartbeat(2000).to(worker);
      worker.release(0);
      worker.release(1);

      assertThat(worker.verified()).containsExactly("0: " + first, "1: COMPLETE [[400]]");
    }
  }

  @Test
  void aLeftJoinGivesNullsToAnEventWithoutItsRow(Tee tee) throws Exception {
    SignedQuery query =
        new SignedQuery(
            tee,
            DECLARATIONS
                + "SELECT hr, name, most FROM s LEFT JOIN limits l ON patient = l.name GROUP BY TUMBLINGWINDOW(ss, 1) ORDER BY hr",
            "a");
    query.changeTable(limit(100));
    try (ManualWorker worker = new ManualWorker(tee, query)) {
      bed.publish(
              1,
              """
          [{"hr":1,"patient":"a"},{"hr":2,"patient":"patient1"},{"hr":3,"patient":"patient12"},{"hr":4}]
          """)
          .to(worker);
      bed.heartbeat(1000).to(worker);
      worker.release(0);

      assertThat(worker.verified())
          .containsExactly(
              "0: COMPLETE [[1, a, 100], [2, patient1, null], [3, null, null], [4, null, null]]");
    }
  }

  @Test
  void aSnapshotDoesNotLoadBesideAnOlderTable(Tee tee) throws Exception {
    SignedQuery query = new SignedQuery(tee, TOO_HIGH, "a");
    query.changeTable(limit(200));
    List<byte[]> snapshot;
    try (ManualWorker worker = new ManualWorker(tee, query)) {
      worker.accepted(Operation.membership(query.changeTable(limit(100))));
      snapshot = worker.save();
    }
    try (ManualWorker worker = new ManualWorker(tee, query)) {
      worker.refuses(Status.MALFORMED, Operation.load(snapshot.get(0)));
    }
    query.memberships.remove(0);
    try (ManualWorker worker = new ManualWorker(tee, query)) {
      worker.accepted(Operation.load(snapshot.get(0)));
    }
  }
}
