package dev.propolis.tools.internal.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.engine.EngineSettings;
import dev.propolis.query.ViolationException;
import dev.propolis.query.WindowResult;
import dev.propolis.tools.internal.stream.input.InputSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files in the shapes that people have, through the real stream TA in the simulator. */
class FileRunTest {
  private static final String VITALS =
      """
      {"t":"2024-05-01T08:00:40Z","hr":140,"spo2":96.5,"probe":{"on":true}}
      {"t":"2024-05-01T08:00:10Z","hr":130,"spo2":97.30000305175781,"probe":{"on":true}}
      {"t":"2024-05-01T08:01:10Z","hr":72,"probe":{"on":false}}
      {"t":"2024-05-01T08:02:10Z","hr":125,"spo2":null,"probe":{"on":"ON"}}
      """;
  private static final String UNTIMED =
      "(hr INT, spo2 DOUBLE, probe_on BOOLEAN PATH '$.probe.on') WITH (topic = 'ward/+')";
  private static final String HISTORY =
      """
      entity_id,state,last_changed
      sensor.a,10.5,2025-04-06T08:00:00.000Z
      sensor.a,20.5,2025-04-06T09:10:00.000Z
      sensor.a,30,2025-04-06T10:20:00.000Z
      sensor.b,100,2025-04-06T08:00:00.000Z
      sensor.b,200,2025-04-06T09:30:00.000Z
      sensor.b,300,2025-04-06T10:40:00.000Z
      """;
  private static final String INFLUX =
      """
      #group,false,false,false,false,true,true
      #datatype,string,long,dateTime:RFC3339,double,string,string
      #default,_result,,,,,
      ,result,table,_time,_value,_field,_measurement
      ,,0,2022-06-29T12:00:01.123456789Z,75.12345678901234,temperature,air
      ,,0,2022-06-29T12:00:11Z,0.4123456789012345,temperature,air
      """;
  private static final String INFLUX_STREAM =
      timed("_time", "_value DECIMAL(12,6), _field VARCHAR");

  @TempDir static Path folder;
  private InputSettings settings = InputSettings.DEFAULT;
  private String timeColumn;

  @BeforeAll
  static void gatherTheSimulator() throws IOException {
    Path files = Files.createDirectories(folder.resolve("extension/propolis/native"));
    for (String module : List.of("jni-tee", "ta")) {
      PathUtils.copyDirectory(Path.of("../..", module, "target/dist/native"), files);
    }
    System.setProperty("propolis.dist", folder.toString());
  }

  @AfterAll
  static void forgetIt() {
    System.clearProperty("propolis.dist");
  }

  @Test
  void historyOfOneSeriesAfterAnother() throws Exception {
    String stream = timed("last_changed", "state DECIMAL(6,1)");
    String query = "SELECT SUM(state) AS total FROM s GROUP BY TUMBLINGWINDOW(hh, 1)";
    String withGap = HISTORY.replace("20.5", "unavailable");

    assertThat(run(stream, query, HISTORY))
        .containsExactly(
            "2025-04-06T08:00:00Z [110.5]",
            "2025-04-06T09:00:00Z [220.5]",
            "2025-04-06T10:00:00Z [330.0]");
    assertThatThrownBy(() -> run(stream, query, withGap))
        .hasMessageContaining("line 3: column state DECIMAL(6,1): it is not a number");
    settings = new InputSettings(false, null, null, null, 0, false, Set.of("unavailable"));
    assertThat(run(stream, query, withGap)).contains("2025-04-06T09:00:00Z [200.0]");
  }

  /** The mean is 37.7679015. */
  @Test
  void doublesAtFullLengthAreRoundedToTheirColumn() throws Exception {
    assertThat(
            run(
                INFLUX_STREAM,
                "SELECT SUM(_value) AS total, AVG(_value) AS mean FROM s GROUP BY TUMBLINGWINDOW(mi, 1)",
                INFLUX))
        .containsExactly("2022-06-29T12:00:00Z [75.535803, 37.767902]");
  }

  @Test
  void secondTableIsReadByItsOwnHeader() throws Exception {
    String second =
        INFLUX
            .replace("_field,_measurement", "_measurement,_field")
            .replace("temperature,air", "air,humidity");

    assertThat(
            run(
                INFLUX_STREAM,
                "SELECT _field, COUNT(*) AS n FROM s GROUP BY _field, TUMBLINGWINDOW(mi, 1) ORDER BY _field",
                INFLUX + "\n" + second))
        .containsExactly(
            "2022-06-29T12:00:00Z [humidity, 2]", "2022-06-29T12:00:00Z [temperature, 2]");
  }

  @Test
  void nestedMembersAndLocalTimes() throws Exception {
    String stream = timed("time", "watts INT PATH '$.ENERGY.Power'");
    String query = "SELECT AVG(watts) AS mean FROM s GROUP BY TUMBLINGWINDOW(mi, 1)";
    String file =
        """
        {"Time":"2018-08-24T07:17:52","ENERGY":{"Total":1.250,"Power":40}}
        {"Time":"2018-08-24T07:17:57","ENERGY":{"Total":1.251,"Power":60}}
        """;
    List<String> right = List.of("2018-08-24T14:17:00Z [50.000000]");

    assertThat(run(stream.replace("topic", "timezone = 'America/Vancouver', topic"), query, file))
        .isEqualTo(right);
    settings = inZone("America/Vancouver");
    assertThat(run(stream, query, file)).isEqualTo(right);
    assertThat(run(stream, query, "Time,ENERGY.Power\n2018-08-24T07:17:52,50")).isEqualTo(right);
  }

  @Test
  void booleansAndNull() throws Exception {
    assertThat(
            run(
                timed("last_seen", "power DOUBLE, connected BOOLEAN"),
                "SELECT COUNT(*) AS n, AVG(power) AS mean, COUNT_IF(connected) AS up FROM s GROUP BY TUMBLINGWINDOW(mi, 1)",
                """
        {"last_seen":"2024-08-04T11:10:48.276Z","power":5,"connected":true,"overload":null,"update":{"state":"idle"}}
        {"last_seen":"2024-08-04T13:10:49+02:00","power":null,"connected":false}
        {"last_seen":1722769850000,"power":7.5,"connected":true}
        """))
        .containsExactly("2024-08-04T11:10:00Z [3, 6.25, 2]");
  }

  @Test
  void decimalCommasThatOnlyTheSecondRowShows() throws Exception {
    assertThat(totalsByDay("", "ts;v\n2012-09-05 02:32;1,234\n2012-09-05 02:32;0,5\n"))
        .containsExactly("2012-09-05T00:00:00Z [1.734]");
  }

  @Test
  void compactDates() throws Exception {
    String file = "ts,v\n20120905,1\n20120906,2\n";

    assertThatThrownBy(() -> totalsByDay("", file))
        .hasMessageContaining(
            "it may be a date or a count since 1970; give --time-format yyyyMMdd");
    settings = new InputSettings(false, null, "yyyyMMdd", null, 0, false, Set.of());
    assertThat(totalsByDay("", file))
        .containsExactly("2012-09-05T00:00:00Z [1.000]", "2012-09-06T00:00:00Z [2.000]");
  }

  @Test
  void totalsByLocalDay() throws Exception {
    settings = inZone("Asia/Shanghai");

    assertThat(
            totalsByDay(
                ", 'Asia/Shanghai'", "ts,v\n2024-05-01 01:00:00,1\n2024-05-01 23:00:00,2\n"))
        .containsExactly("2024-04-30T16:00:00Z [3.000]");
  }

  @Test
  void pathsReachIntoArraysAndATextTakesAnyValue() throws Exception {
    assertThat(
            run(
                "(a INT PATH '$.v[1]', b VARCHAR PATH '$.v[0]', c VARCHAR PATH '$.v', d INT PATH '$.v[3].x', e INT PATH '$.v[2].on') WITH (topic = 's')",
                "SELECT a, b, c, d, e FROM s",
                "{\"v\":[1.50,-2.5,{\"on\":true,\"s\":\"\\\"\"}]}"))
        .containsExactly("[-3, 1.50, [1.50,-2.5,{\"on\":true,\"s\":\"\\\"\"}], null, 1]");
  }

  @Test
  void streamWithoutATimeTakesItFromTheNamedColumn() throws Exception {
    String latest =
        "SELECT LAST(spo2) AS spo2, MIN(SENT_AT()) AS since FROM s WHERE probe_on GROUP BY SOURCE(), TUMBLINGWINDOW(mi, 1)";

    assertThatThrownBy(() -> run(UNTIMED, latest, VITALS))
        .hasMessageContaining("give --time-column");
    timeColumn = "hr";
    assertThatThrownBy(() -> run(UNTIMED, latest, VITALS))
        .hasMessageContaining("hr of s is not a TIMESTAMP");
    timeColumn = "t";
    assertThatThrownBy(() -> totalsByDay("", ""))
        .hasMessageContaining("for a stream that declares no time");
    assertThat(run(UNTIMED, latest, VITALS))
        .containsExactly(
            "2024-05-01T08:00:00Z [96.5, 2024-05-01T08:00:10Z]",
            "2024-05-01T08:02:00Z [null, 2024-05-01T08:02:10Z]");
    timeColumn = "$.t";
    assertThat(run(UNTIMED, "SELECT COUNT(*) AS n FROM s GROUP BY HOPPINGWINDOW(mi, 2, 1)", VITALS))
        .containsExactly(
            "2024-05-01T07:59:00Z [2]",
            "2024-05-01T08:00:00Z [3]",
            "2024-05-01T08:01:00Z [2]",
            "2024-05-01T08:02:00Z [1]");
  }

  @Test
  void queryWithNoWindowNeedsTimesOnlyForSentAt() throws Exception {
    String query = "SELECT SENT_AT() AS t, LAG(hr) AS earlier FROM s WHERE hr < 135";

    assertThat(run(UNTIMED, "SELECT hr, probe_on FROM s WHERE hr < 135", VITALS))
        .containsExactly("[130, true]", "[72, false]", "[125, true]");
    assertThatThrownBy(() -> run(UNTIMED, query, VITALS))
        .hasMessageContaining("give --time-column");
    timeColumn = "t";
    assertThat(run(UNTIMED, query, VITALS))
        .containsExactly(
            "[2024-05-01T08:00:10Z, null]",
            "[2024-05-01T08:01:10Z, 130]",
            "[2024-05-01T08:02:10Z, 72]");
  }

  @Test
  void queryWithNoWindowGivesAllRowsOfALongFileInOrder() throws Exception {
    List<String> numbers = IntStream.range(0, 20_000).mapToObj(String::valueOf).toList();

    assertThat(
            run(
                "(n INT) WITH (topic = 's')",
                "SELECT n FROM s EMIT EVERY 1000 ms LIMIT 300",
                String.join("\n", numbers)))
        .isEqualTo(numbers.stream().map(n -> "[" + n + "]").toList());
  }

  private static String timed(String time, String columns) {
    return "(%s TIMESTAMP, %s) WITH (topic = 's/+', time = '%s')".formatted(time, columns, time);
  }

  private static InputSettings inZone(String zone) {
    return new InputSettings(false, null, null, ZoneId.of(zone), 0, false, Set.of());
  }

  @Test
  void aLookupTableIsAFileLikeAnyOther() throws Exception {
    Collected output = new Collected(new ArrayList<>());
    Path query =
        Files.writeString(
            folder.resolve("q.sql"),
            """
      CREATE STREAM s (bed VARCHAR(8), t DOUBLE) WITH (topic = 'ward/+');
      CREATE TABLE limits (most DECIMAL(3,1), bed VARCHAR(8), since TIMESTAMP, PRIMARY KEY (bed));
      SELECT s.bed, most, since FROM s JOIN limits ON s.bed = limits.bed WHERE t > most
      """);
    String events =
        "s=" + Files.writeString(folder.resolve("in"), "bed,t\na,38.6\na,38.4\nb,41\nc,41\n");
    String limits =
        "Limits="
            + Files.writeString(
                folder.resolve("limits"), "Bed;Most;Since\na;38,5;2024-05-01 08:00\nb;;\n");
    FileRun run = new FileRun(EngineSettings.DEFAULT, null, (columns, hasWindows) -> output);

    assertThatThrownBy(() -> run.run(query, List.of(events), settings, null))
        .hasMessage("the query needs --input limits=FILE, once");
    run.run(query, List.of(events, limits), settings, null);

    assertThat(output.rows()).containsExactly("[a, 38.5, 2024-05-01T08:00:00Z]");
  }

  private List<String> totalsByDay(String zone, String file) throws Exception {
    return run(
        timed("ts", "v DECIMAL(9,3)"),
        "SELECT SUM(v) AS total FROM s GROUP BY TUMBLINGWINDOW(dd, 1" + zone + ")",
        file);
  }

  private List<String> run(String stream, String select, String file) throws Exception {
    Collected output = new Collected(new ArrayList<>());
    new FileRun(EngineSettings.DEFAULT, null, (columns, hasWindows) -> output)
        .run(
            Files.writeString(folder.resolve("q.sql"), "CREATE STREAM s " + stream + "; " + select),
            List.of("s=" + Files.writeString(folder.resolve("in"), file)),
            settings,
            timeColumn);
    return output.rows();
  }

  private record Collected(List<String> rows) implements ResultOutput {
    @Override
    public int print(WindowResult result) {
      result
          .rows()
          .forEach(row -> rows.add((result.isTick() ? "" : result.start() + " ") + row.values()));
      return result.rows().size();
    }

    @Override
    public void print(ViolationException outage) {
      rows.add(outage.getMessage());
    }

    @Override
    public void finish() {}
  }
}
