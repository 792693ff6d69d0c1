package dev.propolis.it.ta;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.engine.internal.ta.Operation;
import dev.propolis.engine.internal.ta.Status;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Ordinary JSON messages as a query's events. */
@ExtendWith(TeeExtension.class)
class MessagesContract {
  private static final String WITH = " WITH (topic = '" + Device.FILTER + "'";
  private static final String WINDOW = "TUMBLINGWINDOW(ss, 1)";
  private static final String SUM =
      "CREATE STREAM s (hr INT)" + WITH + "); SELECT SUM(hr) AS total FROM s GROUP BY " + WINDOW;

  private final Device bed = new Device(0, "a");

  @Test
  void membersBecomeValuesAsSqlCastsThem(Tee tee) throws Exception {
    String sql =
        "CREATE STREAM s (n INT, hr INT, spo2 DOUBLE, t DECIMAL(4,1), ok BOOLEAN PATH '$.probe[1].on', note VARCHAR(12))"
            + WITH
            + "); SELECT n, hr, spo2, t, ok, note, TOPIC(2) AS bed, SENT_AT() AS sent FROM s GROUP BY "
            + WINDOW
            + " ORDER BY n";
    try (ManualWorker worker = new ManualWorker(tee, new SignedQuery(tee, sql, "a"))) {
      bed.publish(
              5,
              """
              [{"n":1,"hr":72,"spo2":97.30000305175781,"t":36.649,"probe":[{},{"on":true}],"note":"\\u00e9\\ud83d\\ude00é"},
               {"n":2,"HR":"7.25e1","spo2":null,"t":-36.65,"probe":[0,{"ON":"off"}],"note":{"a":[1]},"other":{"hr":1}},
               {"N":9,"n":3,"probe":"none"}]
              """)
          .to(worker);
      bed.heartbeat(1000).to(worker);
      worker.release(0);

      String envelope = ", a, 1970-01-01T00:00:00.005Z]";
      assertThat(worker.verified())
          .containsExactly(
              "0: COMPLETE [[1, 72, 97.30000305175781, 36.6, true, é😀é"
                  + envelope
                  + ", [2, 73, null, -36.7, false, {\"a\":[1]}"
                  + envelope
                  + ", [3, null, null, null, null, null"
                  + envelope
                  + "]");
    }
  }

  @Test
  void whatDoesNotParseOrFitIsCountedAndStopsNothing(Tee tee) throws Exception {
    try (ManualWorker worker = new ManualWorker(tee, new SignedQuery(tee, SUM, "a"))) {
      for (String payload :
          List.of(
              "{\"hr\":1}",
              "",
              "72",
              "{\"hr\":2",
              "[".repeat(65) + "]".repeat(65),
              "[{\"hr\":\"high\"},{\"hr\":3e9},{\"hr\":5,\"hr\":6},7,{\"hr\":10}]")) {
        bed.publish(10, payload).to(worker);
      }
      bed.heartbeat(1000).to(worker);
      worker.release(0);

      assertThat(worker.verified())
          .containsExactly(
              "0: COMPLETE [[11]], a: 4 events with values out of range, 4 messages that cannot be read");
    }
  }

  @Test
  void aMessageCountsOnceAndCannotBeLeftOutOnAnyOfItsSourcesTopics(Tee tee) throws Exception {
    try (ManualWorker worker = new ManualWorker(tee, new SignedQuery(tee, SUM, "a"))) {
      Device.Sent first = bed.publish(10, "{\"hr\":1}");
      first.to(worker);
      worker.refuses(Status.REPEATED, first.ingest(worker));
      worker.refuses(Status.TOO_EARLY, Operation.close(0));
      bed.publish(1010, "{\"hr\":2}").to(worker);
      var unused = bed.publish(1020, "ward/b/vitals", "{\"hr\":4}".getBytes(UTF_8));
      bed.publish(2010, "{\"hr\":8}").to(worker);
      bed.heartbeat(3000).to(worker);
      for (int window = 0; window < 3; window++) {
        worker.release(window);
      }

      assertThat(worker.verified())
          .containsExactly("0: COMPLETE [[1]]", "1: INCOMPLETE without [a]", "2: COMPLETE [[8]]");
    }
  }

  @Test
  void aRunThatFollowsOnLeavesNoGapThoughItsClockIsBehind(Tee tee) throws Exception {
    try (ManualWorker worker = new ManualWorker(tee, new SignedQuery(tee, SUM, "a"))) {
      bed.publish(1005, "{\"hr\":1}").to(worker);
      bed.restart(/* cleanly= */ true);
      bed.publish(995, "{\"hr\":2}").to(worker);
      bed.heartbeat(2000).to(worker);
      bed.restart(/* cleanly= */ false);
      bed.publish(2500, "{\"hr\":4}").to(worker);
      bed.heartbeat(3000).to(worker);
      for (int window = 0; window < 3; window++) {
        worker.release(window);
      }

      assertThat(worker.verified())
          .containsExactly(
              "0: COMPLETE [[null]]", "1: COMPLETE [[3]]", "2: INCOMPLETE without [a]");
    }
  }

  @Test
  void aDevicesOwnTimesAreReadInItsZoneAndHeartbeatsFollowThem(Tee tee) throws Exception {
    String sql =
        "CREATE STREAM s (\"Time\" TIMESTAMP, power INT PATH '$.ENERGY.Power')"
            + WITH
            + ", time = 'Time', timezone = 'America/Vancouver'); SELECT SUM(power) AS total FROM s GROUP BY TUMBLINGWINDOW(mi, 1)";
    long minute = Instant.parse("2018-08-24T14:17:00Z").toEpochMilli();
    try (ManualWorker worker = new ManualWorker(tee, new SignedQuery(tee, sql, "a"))) {
      bed.publish(minute + 54_000, "{\"Time\":\"2018-08-24T07:17:52\",\"ENERGY\":{\"Power\":40}}")
          .to(worker);
      worker.release(minute / 60_000 - 1);
      bed.heartbeat(minute + 61_000).to(worker);
      worker.refuses(Status.TOO_EARLY, Operation.close(Readings.END));
      bed.publish(minute + 62_000, "{\"Time\":\"2018-08-24T07:17:59\",\"ENERGY\":{\"Power\":60}}")
          .to(worker);
      bed.heartbeat(minute + 70_000).to(worker);
      worker.release(minute / 60_000);

      assertThat(worker.verified()).endsWith(minute / 1000 + ": COMPLETE [[100]]");
    }
  }

  @Test
  void aLocalDayIsAsLongAsTheClocksMakeIt(Tee tee) throws Exception {
    String sql = SUM.replace(WINDOW, "TUMBLINGWINDOW(dd, 1, 'Europe/Berlin')");
    long midnight = Instant.parse("2024-10-26T22:00:00Z").toEpochMilli();
    long hours25 = 25 * 3_600_000;
    long day = java.time.LocalDate.of(2024, 10, 27).toEpochDay();
    try (ManualWorker worker = new ManualWorker(tee, new SignedQuery(tee, sql, "a"))) {
      bed.publish(midnight, "{\"hr\":1}").to(worker);
      worker.release(day - 1);
      bed.publish(midnight + hours25 - 1, "{\"hr\":2}").to(worker);
      worker.refuses(Status.TOO_EARLY, Operation.close(day));
      bed.publish(midnight + hours25, "{\"hr\":4}").to(worker);
      worker.release(day);

      assertThat(worker.verified()).endsWith(midnight / 1000 + ": COMPLETE [[3]]");
    }
  }
}
