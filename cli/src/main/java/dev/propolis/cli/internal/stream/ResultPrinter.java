package dev.propolis.cli.internal.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.protocol.stream.Column;
import dev.propolis.query.ViolationException;
import dev.propolis.query.WindowResult;
import dev.propolis.query.internal.json.ResultJson;
import dev.propolis.tools.internal.common.Json;
import dev.propolis.tools.internal.common.Notices;
import dev.propolis.tools.internal.stream.ResultOutput;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/** Writes verified rows to stdout, and all else that a result says to stderr. */
final class ResultPrinter implements ResultOutput {
  enum Format {
    CSV,
    JSONL
  }

  private static final int MAX_NAMES_SHOWN = 20;

  /** Where a formula would start. A spreadsheet may also split cells at semicolons or tabs. */
  private static final Pattern FORMULA =
      Pattern.compile("^(?=[\t\r])|(?:^|(?<=[;\t\n]))(?=[\\s\"]*[=+\\-@])");

  /** Control characters but for tab and line feed, and those that reorder the text around them. */
  private static final Pattern STEERING =
      Pattern.compile("[\\p{Cc}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}&&[^\t\n]]");

  private final Writer out;
  private final CsvWriter csv;
  private final JsonFactory json = new JsonFactory();
  private final List<String> names = new ArrayList<>();
  private final Format format;
  private final boolean remote;
  private boolean started;
  private boolean withStatus;
  private WindowResult.Status lastStatus = WindowResult.Status.COMPLETE;
  private Set<String> lastLeftOut = Set.of();

  /** A {@code remote} consumer also gets each row's id and delay. */
  ResultPrinter(List<Column> columns, boolean hasWindows, Format format, boolean remote) {
    this(
        columns,
        hasWindows,
        format,
        remote,
        new BufferedWriter(
            new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), UTF_8)));
  }

  ResultPrinter(
      List<Column> columns, boolean hasWindows, Format format, boolean remote, Writer out) {
    this.out = out;
    csv = CsvWriter.builder().lineDelimiter(LineDelimiter.LF).bufferSize(0).build(out);
    this.format = format;
    this.remote = remote;
    if (hasWindows) {
      names.add("window_start");
    }
    columns.forEach(column -> names.add(column.name()));
    if (remote) {
      names.addAll(List.of("row_id", "delay_ms"));
    }
  }

  /** Has JSON Lines give each window's status, after its rows, and each outage. */
  ResultPrinter withStatus(boolean wanted) {
    withStatus = wanted;
    return this;
  }

  @Override
  public void print(ViolationException outage) throws IOException {
    Notices.say(String.valueOf(outage.getMessage()));
    writeStatus(
        Map.of(
            "status",
            ResultJson.label(outage.kind()),
            "time",
            Instant.now().toString(),
            "cause",
            String.valueOf(outage.getMessage())));
  }

  @Override
  public int print(WindowResult result) throws IOException {
    List<WindowResult.Row> rows = result.rows();
    // A query with no window has a result for each tick, and most say nothing.
    Set<String> leftOut = Set.copyOf(absentFrom(result));
    boolean isNews =
        !result.isTick() || result.status() != lastStatus || !leftOut.equals(lastLeftOut);
    lastStatus = result.status();
    lastLeftOut = leftOut;
    if (!isNews && rows.isEmpty() && result.faults().isEmpty()) {
      return 0;
    }
    try {
      for (WindowResult.Row row : rows) {
        List<@Nullable Object> values =
            new ArrayList<>(result.isTick() ? List.of() : List.of(result.start()));
        values.addAll(row.values());
        if (remote) {
          values.addAll(List.of(row.id(), result.outputDelay().toMillis()));
        }
        write(values);
      }
      writeStatus(statusOf(result, rows.size()));
      out.flush();
    } catch (IOException | UncheckedIOException e) {
      throw new IOException("cannot write to stdout");
    }
    remark(result, rows.size(), isNews);
    return rows.size();
  }

  /** A tick goes by the clock, which says nothing about a file. */
  private List<String> absentFrom(WindowResult result) {
    return result.isTick() && !remote ? List.of() : result.leftOut();
  }

  private static Map<String, Object> statusOf(WindowResult result, int rows) {
    Map<String, Object> members = new HashMap<>(ResultJson.of(result, rows));
    if (result.isTick()) {
      members.keySet().removeAll(Set.of("window_start", "window_end"));
    }
    return members;
  }

  private void writeStatus(Map<String, Object> members) throws IOException {
    if (withStatus) {
      out.write(escaped(Json.write(new TreeMap<>(members))) + "\n");
      out.flush();
    }
  }

  /** Writes the header if no row has. */
  @Override
  public void finish() throws IOException {
    start();
    out.flush();
  }

  private void start() {
    if (!started && format == Format.CSV) {
      csv.writeRecord(names.stream().map(ResultPrinter::cell).toList());
    }
    started = true;
  }

  void write(List<@Nullable Object> values) throws IOException {
    start();
    if (format == Format.CSV) {
      csv.writeRecord(values.stream().map(ResultPrinter::cell).toList());
      return;
    }
    StringWriter line = new StringWriter();
    try (JsonGenerator object = json.createGenerator(ObjectWriteContext.empty(), line)) {
      object.writeStartObject();
      for (int i = 0; i < names.size(); i++) {
        object.writeName(names.get(i));
        Object value = values.get(i);
        if (value == null) {
          object.writeNull();
        } else if (value instanceof Boolean truth) {
          object.writeBoolean(truth);
        } else if (value instanceof Number) {
          object.writeNumber(cell(value));
        } else {
          object.writeString(value.toString());
        }
      }
      object.writeEndObject();
    }
    out.write(escaped(line.toString()) + "\n");
  }

  /** A source's text must not run as a formula in the spreadsheet that opens the result. */
  private static String cell(@Nullable Object value) {
    if (value == null) {
      return "";
    } else if (value instanceof String text) {
      return escaped(FORMULA.matcher(text).replaceAll("'"));
    } else if (value instanceof Double number) {
      return plain(number);
    }
    return value instanceof BigDecimal number ? number.toPlainString() : value.toString();
  }

  /** Java's own form has an exponent from 10^7 on. These bounds are JavaScript's. */
  private static String plain(double number) {
    if (Math.abs(number) < 1e-6 || Math.abs(number) >= 1e21) {
      return Double.toString(number);
    }
    BigDecimal digits = BigDecimal.valueOf(number).stripTrailingZeros();
    return digits.setScale(Math.max(1, digits.scale())).toPlainString();
  }

  /** Nor may it steer a terminal. The escapes are JSON's, so there the text stays the same. */
  private static String escaped(String text) {
    return STEERING
        .matcher(text)
        .replaceAll(found -> Matcher.quoteReplacement(Printable.of(found.group())));
  }

  private void remark(WindowResult result, int rows, boolean isNews) {
    String subject =
        result.isTick()
            ? "the latest result: " + ResultJson.label(result.status()).replace('_', ' ')
            : result.toString();
    List<String> leftOut = absentFrom(result);
    if (isNews
        && (result.isTick()
            || result.status() != WindowResult.Status.COMPLETE
            || !leftOut.isEmpty())) {
      Notices.say(
          subject
              + (leftOut.isEmpty()
                  ? ""
                  : ", without "
                      + String.join(", ", leftOut.stream().limit(MAX_NAMES_SHOWN).toList()))
              + (leftOut.size() > MAX_NAMES_SHOWN
                  ? " and " + (leftOut.size() - MAX_NAMES_SHOWN) + " more"
                  : ""));
    }
    if (rows > 0 && result.windows() > 1 && !result.isTick()) {
      Notices.say(result + " and without events; the rows of the first stand for each");
    }
    if (result.isDelayed() && rows > 0 && remote) {
      Notices.say(subject + ", but delayed");
    }
    result.faults().stream()
        .limit(MAX_NAMES_SHOWN)
        .forEach(
            faults ->
                Notices.say(
                    "not counted, "
                        + (result.isTick() ? "" : "up to the result for " + result.start() + ", ")
                        + "from "
                        + faults));
    if (result.faults().size() > MAX_NAMES_SHOWN) {
      Notices.say(
          "and likewise from " + (result.faults().size() - MAX_NAMES_SHOWN) + " more sources");
    }
  }
}
