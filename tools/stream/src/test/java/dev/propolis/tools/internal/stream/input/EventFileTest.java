package dev.propolis.tools.internal.stream.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.StreamDeclaration;
import dev.propolis.tools.internal.common.CommandException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class EventFileTest {
  private static final InputSettings SKIP_BAD_ROWS =
      new InputSettings(false, null, null, ZoneOffset.UTC, 0, true, Set.of());
  private static final String CLEAN = "ts,bed,value\n1700000000,a 1,36.5\n1700000001.5,b,-0.25\n";
  private static final String FIRST = "{\"TS\":1.7e9,\"Bed\":\"a 1\",\"value\":365E-1}";
  private static final String SECOND =
      "{\"ts\":1700000001500,\"bed\":\"b\",\"BED\":\"c\",\"value\":-0.25}";
  private static final List<String> EVENTS =
      List.of("[2023-11-14T22:13:20Z, a 1, 36.500]", "[2023-11-14T22:13:21.500Z, b, -0.250]");
  private static final StreamDeclaration STREAM =
      new StreamDeclaration(
          "s",
          List.of(
              new Column("ts", ColumnType.TIMESTAMP),
              new Column("bed", ColumnType.varchar(4)),
              new Column("value", ColumnType.decimal(7, 3))),
          "s",
          "ts",
          Duration.ZERO,
          Optional.empty());

  @TempDir Path folder;
  private final List<String> notices = new ArrayList<>();

  static Stream<String> sameEvents() {
    String rows = CLEAN.substring(CLEAN.indexOf('\n') + 1);
    return Stream.of(
        CLEAN,
        rows,
        rows.strip(),
        "\uFEFF" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace('\n', '\r'),
        CLEAN.replace('-', '\u2212'),
        CLEAN.replace(',', '\t'),
        CLEAN.replace(",", " | "),
        CLEAN.replace(',', ';').replace('.', ','),
        rows.replace(',', ';').replace('.', ','),
        rows.replace("a 1", "\"a 1\"").replace(",", "   "),
        "Ward 3, 14 November\n\n" + CLEAN,
        "Export of ward 3\n" + rows,
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("36.5\n", "36.5\nts,bed,value\n"),
        "note,Value,\" Bed \",TS\n\"x, \"\"y\"\"\",\"36,50\",a 1,1700000000000\n,\"-0,25\",b,1700000001500\n",
        "ts,bed,value\n1700000000000000,a 1,36.4995\n1700000001500000,b,-0.2495\n",
        "\"a\nnote\",ts,bed,value\r\n\"x\r\n\r\n1,\"\"y\"\"\",1700000000,a 1,36.5\r\n5\" disk,1700000001.5,b,-0.25",
        CLEAN.replace("36.5\n", "36.5\n# sensor changed\n"),
        CLEAN + "Total,,36.25\n",
        CLEAN + ",Sum:,36.25\n",
        CLEAN.replace("value\n", "value\nUTC,name,°C\n"),
        "[" + FIRST + "," + SECOND + "]",
        "[" + FIRST + "," + " ".repeat(300_000) + SECOND + "]",
        "\uFEFF[\r\n  " + FIRST + ",\r\n  " + SECOND + "\r\n]\r\n",
        (FIRST + "\n" + SECOND).replace(",", ",\n").replace("{", "{\n"),
        (FIRST + SECOND).replace(",", ",\n"),
        "[]\n[" + FIRST + "]\n" + SECOND,
        FIRST + "\n[" + SECOND + "]",
        "2023-11-14 22:13:20,a 1,3.65e1\n2023-11-14T23:13:21.5009+01:00,b,-.25\n",
        """
        {"ts": 1700000000, "bed": "a 1", "value": 36.5, "more": [{"ts": null}]}

        {"value": "-0.25", "bed": "b", "ts": "2023-11-14T22:13:21.5Z"}
        """);
  }

  @ParameterizedTest
  @MethodSource("sameEvents")
  void readsAFileAsPeopleSaveIt(String text) throws Exception {
    assertThat(read(text.getBytes(UTF_8))).isEqualTo(EVENTS);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "01.02.2024 15:04:05 | 13.2.2024",
        "01/02/2024 15:04:05 | 13/02/2024 0:00",
        "1-2-2024 16:04:05+01:00 | 13-2-2024",
        "2/1/2024 3:04:05 PM | 2/13/2024 12:00 am",
        "1 Feb 2024 15:04:05.000 | 13 February 2024",
        "Feb 1, 2024, 3:04:05 PM | 13-FEB-2024"
      })
  void readsDatesWhoseOrderTheColumnShows(String first, String second) throws Exception {
    assertThat(read((first + ";a;1\n" + second + ";b;2").getBytes(UTF_8)))
        .containsExactly("[2024-02-01T15:04:05Z, a, 1.000]", "[2024-02-13T00:00:00Z, b, 2.000]");
  }

  @Test
  void refusesAColumnWithDatesInBothOrders() {
    assertThatThrownBy(() -> read("13/02/2024;a;1\n02/13/2024;b;2".getBytes(UTF_8)))
        .hasMessageContaining("line 2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "1,200 | 1,234.5",
        "1.200,0 | 1.234,5",
        "1\u00A0200 | 1\u202F234,5",
        "1'200 | 1'234.5"
      })
  void readsThousandsSeparatorsThatTheFileShows(String first, String second) throws Exception {
    assertThat(read(("0;a;" + first + "\n1;b;" + second).getBytes(UTF_8)))
        .containsExactly(
            "[1970-01-01T00:00:00Z, a, 1200.000]", "[1970-01-01T00:00:01Z, b, 1234.500]");
  }

  @Test
  void readsUtf16ByItsMarkAndRefusesOtherEncodings() throws Exception {
    assertThat(read(("\uFEFF" + CLEAN).getBytes(StandardCharsets.UTF_16LE))).isEqualTo(EVENTS);
    assertThatThrownBy(() -> read(CLEAN.replace("a 1", "ä").getBytes(StandardCharsets.ISO_8859_1)))
        .hasMessageContaining("line 2", "UTF-8");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          36.5 | high | line 2: column value DECIMAL(7,3): it is not a number
          1700000000 | `` | line 2: column ts TIMESTAMP: it is empty
          36.5 | 9999.9995 | too many digits
          36.5 | 1e999 | too many digits
          36.5 | 36500 | too many digits
          36.5 | 36,5 | line 2: it has 4 fields, and the header has 3
          36.5 | "1,365" | it has a ',' where the decimal mark is '.'
          36.5 | "13,65.5" | it is not a number
          -0.25 | "1.365,5" | line 3: column value DECIMAL(7,3): it has a ','
          -0.25 | "-0,25" | line 3: column value DECIMAL(7,3): it has a ','
          a 1 | "a 1 | line 2: its quotes
          a 1 | bed 36 | longer than 4 bytes
          1700000000 | 01/02/2024 10:00 | its day or its month may come first
          1700000000 | 14.11.23 10:00 | give --time-format
          1700000000 | 30.02.2023 10:00 | give --time-format
          1700000000 | 2023-02-30 10:00 | give --time-format
          1700000000 | 1700000000000 | line 3: column ts TIMESTAMP: its size does not show its unit
          1700000000 | 1.7E+09 | exponent
          1700000000 | 45244.93 | a spreadsheet's number for a day
          1700000000 | -5 | between the years
          1700000000 | 20120905 | give --time-format yyyyMMdd or --time-unit
          ts,bed | time,bed | line 1: the header has no column ts
          bed,value | bed,value,bed | bed twice
          ts,bed,value | 1699999999,a,oops | line 1: column value
          ts,bed,value | {"bed": "a"} | line 1: column ts TIMESTAMP: it is empty or missing
          ts,bed,value | {"ts": 1, "value": [36]} | line 1: column value DECIMAL(7,3): it is not a number
          ts,bed,value | {"ts": 1, "Bed": "a", "BED": "b"} | line 1: it has bed twice
          ts,bed,value | [{"ts": 1}, 36] | line 1, element 2: it is not a JSON object
          ts,bed,value | {"ts": 1, | not valid JSON
          ts,bed,value | [ | line 2
          """)
  void namesTheLineAndTheCauseButNotTheValue(String clean, String changed, String message) {
    assertThatThrownBy(() -> read(CLEAN.replace(clean, changed).getBytes(UTF_8)))
        .isInstanceOf(CommandException.class)
        .hasMessageContaining(message)
        .satisfies(
            failure ->
                assertThat(failure.getMessage().replace(folder.toString(), ""))
                    .doesNotContain("36"));
  }

  @Test
  void takesOptionsForWhatAFileLeavesOpen() throws Exception {
    byte[] text = "Zeit;Bett;Wert\n14.11.2023 23:13:20;a 1;36,500\n".getBytes(UTF_8);

    assertThat(
            read(
                text,
                new InputSettings(
                    true,
                    null,
                    "dd.MM.yyyy HH:mm:ss",
                    ZoneId.of("Europe/Berlin"),
                    1,
                    false,
                    Set.of())))
        .containsExactly(EVENTS.get(0));
    assertThat(
            read(
                "1700000000000000,a 1,36.5".getBytes(UTF_8),
                new InputSettings(
                    false, InputSettings.EpochUnit.US, null, ZoneOffset.UTC, 0, false, Set.of())))
        .containsExactly(EVENTS.get(0));
  }

  @Test
  void saysWhichLinesItLeavesOut() throws Exception {
    assertThat(read(("Title\n" + CLEAN + "x,y,1\n").getBytes(UTF_8), SKIP_BAD_ROWS))
        .isEqualTo(EVENTS);
    assertThat(String.join("\n", notices))
        .contains("line 1 is before the table", "line 5: column ts", "bad rows skipped: 1");
  }

  @Test
  void readsCompactDatesInTheFormThatItsRefusalNames() throws Exception {
    assertThat(
            read(
                "20120905,a,1".getBytes(UTF_8),
                new InputSettings(false, null, "yyyyMMdd", ZoneOffset.UTC, 0, false, Set.of())))
        .containsExactly("[2012-09-05T00:00:00Z, a, 1.000]");
  }

  @Test
  void readsASecondTableByItsOwnHeader() throws Exception {
    String text = "ts,bed,value\n1700000000,a 1,36.5\n\nts,value,bed\n1700000001.5,-0.25,b\n";

    assertThat(read(text.getBytes(UTF_8))).isEqualTo(EVENTS);
  }

  @Test
  void skippingBadRowsPassesNeitherAnotherTableNorAFileOfNothingElse() {
    assertThatThrownBy(
            () -> read((CLEAN + "\nts,room,load\n1700000002,c,7\n").getBytes(UTF_8), SKIP_BAD_ROWS))
        .hasMessageContaining("line 5 starts another table, and its header has no column bed");
    assertThatThrownBy(
            () -> read("ts,bed,value\n1,a,high\n2,a,low\n".getBytes(UTF_8), SKIP_BAD_ROWS))
        .hasMessageContaining("every row is bad");
  }

  @Test
  void saysWhenAFileHoldsNoEvents() throws Exception {
    assertThat(read("ts,bed,value\n".getBytes(UTF_8))).isEmpty();
    assertThat(notices).singleElement().asString().endsWith("holds no events");
  }

  @Test
  void emptyCellsAndMissingMembersAreNull() throws Exception {
    for (String text :
        List.of(
            "ts,bed,value\n1,,\n", "1,,n/a", "1,,NaN", "1,\"\",NULL", "{\"ts\":1,\"bed\":null}")) {
      assertThat(read(text.getBytes(UTF_8))).containsExactly("[1970-01-01T00:00:01Z, null, null]");
    }
    assertThat(notices)
        .anyMatch(notice -> notice.endsWith("the column value is NULL in every row"));
    assertThat(
            read(
                "ts,bed,value\n1,a,gone".getBytes(UTF_8),
                new InputSettings(false, null, null, null, 0, false, Set.of("gone"))))
        .containsExactly("[1970-01-01T00:00:01Z, a, null]");
  }

  @Test
  void aLaterNumberShowsWhatACommaMeans() throws Exception {
    assertThat(read("ts;bed;value\n1;a;1,234\n2;a;7\n3;a;0,5".getBytes(UTF_8)))
        .first()
        .asString()
        .endsWith(" 1.234]");
    assertThatThrownBy(() -> read("ts;bed;value\n1;a;1,234\n2;a;7\n".getBytes(UTF_8)))
        .hasMessageContainingAll("line 2", "give --decimal-comma");
  }

  @Test
  void aBrokenLineSpoilsOnlyItselfButABrokenArrayAll() throws Exception {
    assertThat(read((FIRST + "\n{\"ts\":\n" + SECOND).getBytes(UTF_8), SKIP_BAD_ROWS))
        .isEqualTo(EVENTS);
    assertThat(read(CLEAN.replace("36.5\n", "36.5\n1,\"a,2\n").getBytes(UTF_8), SKIP_BAD_ROWS))
        .isEqualTo(EVENTS);
    assertThatThrownBy(
            () ->
                read(("\r\n[\r\n" + FIRST + "\r\n" + SECOND + "]").getBytes(UTF_8), SKIP_BAD_ROWS))
        .hasMessageEndingWith("line 4: it is not valid JSON");
    assertThatThrownBy(() -> read(("[" + FIRST).getBytes(UTF_8), SKIP_BAD_ROWS))
        .hasMessageEndingWith("it is not valid JSON");
    assertThatThrownBy(() -> read(("{\"data\":[" + (FIRST + ",").repeat(10_000)).getBytes(UTF_8)))
        .hasMessageContaining("an object is longer than");
    assertThatThrownBy(() -> read(("// export\n" + FIRST).getBytes(UTF_8)))
        .hasMessageEndingWith("line 2: JSON starts here, after other text; give --skip-lines 1");
  }

  @Test
  void readsPlainRowsWithoutATime() throws Exception {
    List<Column> columns =
        List.of(
            new Column("bed", ColumnType.varchar(8)),
            new Column("high", ColumnType.INT),
            new Column("on", ColumnType.BOOLEAN),
            new Column("gain", ColumnType.DOUBLE));
    for (String text :
        List.of(
            "on,bed,high,gain\nYes,\"#b\n2\",119.5,1e-3\noff,a,,\n",
            "\"#b\n2\",120,1,0.001\na,,FALSE,\n",
            "[{\"bed\":\"#b\\n2\",\"high\":119.500,\"on\":2,\"gain\":\"0.001\"},{\"bed\":\"a\",\"on\":false}]")) {
      assertThat(
              EventFile.readRows(
                  Files.writeString(folder.resolve("in"), text),
                  columns,
                  Set.of("bed"),
                  notices::add))
          .containsExactly(
              List.of("#b\n2", 120, true, 0.001), Arrays.asList("a", null, false, null));
    }
  }

  @Test
  void refusesALineWithoutEnd() {
    assertThatThrownBy(() -> read((CLEAN + "1".repeat(270_000)).getBytes(UTF_8)))
        .hasMessageContaining("line 4 is longer than 262144");
  }

  private List<String> read(byte[] content) throws IOException, CommandException {
    return read(content, new InputSettings(false, null, null, ZoneOffset.UTC, 0, false, Set.of()));
  }

  private List<String> read(byte[] content, InputSettings settings)
      throws IOException, CommandException {
    List<String> events = new ArrayList<>();
    try (EventFile file =
        EventFile.open(
            Files.write(folder.resolve("in"), content), STREAM, settings, notices::add)) {
      for (Object[] event = file.next(); event != null; event = file.next()) {
        events.add(Arrays.toString(event));
      }
    }
    return events;
  }
}
