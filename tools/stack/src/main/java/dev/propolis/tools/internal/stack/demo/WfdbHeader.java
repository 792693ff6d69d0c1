package dev.propolis.tools.internal.stack.demo;

import static java.util.Objects.requireNonNullElse;

import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.storage.internal.SavedText;
import dev.propolis.tools.internal.common.CommandException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The header file of a WFDB record.
 *
 * @param length frames in the record, or 0 if the header does not say
 */
record WfdbHeader(String name, double hertz, int length, List<SignalLine> signals) {
  private static final int MAX_SIZE = 64 * 1024;
  private static final int MAX_SIGNALS = 32;
  private static final int MAX_HERTZ = 100_000;
  private static final String DEFAULT_HERTZ = "250";

  private static final Pattern FORMAT =
      Pattern.compile(
          "(?<code>\\d+)(x(?<perFrame>\\d{1,6}))?(:(?<skew>\\d{1,9}))?(\\+(?<offset>\\d{1,9}))?");

  /**
   * A signal's line.
   *
   * @param perFrame its samples in each frame, which is more than 1 if it is oversampled
   * @param skew how many frames of the file come before its first
   * @param offset the bytes before the file's first frame
   * @param checksum the 16-bit sum of its samples as they are stored
   */
  record SignalLine(
      String file,
      WfdbFormat format,
      int perFrame,
      int skew,
      int offset,
      @Nullable Integer checksum,
      String description) {}

  private record Line(Path file, int number, List<String> fields) {
    String field(int index, String fallback) {
      return index < fields.size() ? fields.get(index) : fallback;
    }

    int integer(int index, String subject, int min, int max) throws CommandException {
      try {
        int value = Integer.parseInt(field(index, "0"));
        if (value >= min && value <= max) {
          return value;
        }
      } catch (NumberFormatException e) {
        // Reported below.
      }
      throw error(
          subject
              + " must be a whole number from "
              + min
              + " to "
              + max
              + ", in a field set off by spaces");
    }

    CommandException error(String cause) {
      return new CommandException(file + ", line " + number + ": " + cause);
    }
  }

  static WfdbHeader read(Path file) throws IOException, CommandException {
    List<Line> lines = readLines(file);
    if (lines.isEmpty()) {
      throw new CommandException(
          file + " is empty; a WFDB header starts with NAME SIGNALS HERTZ SAMPLES");
    }
    Line record = lines.get(0);
    if (record.field(0, "").contains("/")) {
      throw record.error("records of several segments are not supported");
    }
    int count = record.integer(1, "the number of signals", 1, MAX_SIGNALS);
    if (lines.size() - 1 != count) {
      throw record.error(
          "the record has "
              + count
              + " signals, but "
              + (lines.size() - 1)
              + " signal lines follow");
    }
    List<SignalLine> signals = new ArrayList<>();
    for (Line line : lines.subList(1, lines.size())) {
      signals.add(parseSignal(line, signals.size()));
    }
    return new WfdbHeader(
        Printable.of(record.field(0, "")),
        parseHertz(record),
        record.integer(3, "the number of samples", 0, Integer.MAX_VALUE),
        signals);
  }

  private static double parseHertz(Line record) throws CommandException {
    // A counter frequency can follow a slash.
    String text = record.field(2, DEFAULT_HERTZ).replaceFirst("/.*", "");
    double hertz = text.matches("\\d+(\\.\\d*)?([eE][-+]?\\d+)?") ? Double.parseDouble(text) : 0;
    if (hertz <= 0 || hertz > MAX_HERTZ) {
      throw record.error(
          "the sampling frequency must be a number above 0 and up to "
              + MAX_HERTZ
              + ", with a decimal point and no comma");
    }
    return hertz;
  }

  private static SignalLine parseSignal(Line line, int index) throws CommandException {
    String file = line.field(0, "");
    if (file.contains("/") || file.contains("\0")) {
      throw line.error("the signal file must lie beside the header");
    }
    Matcher layout = FORMAT.matcher(line.field(1, ""));
    Optional<WfdbFormat> format =
        layout.matches() ? WfdbFormat.of(layout.group("code")) : Optional.empty();
    if (format.isEmpty()) {
      throw line.error(
          "the format is '"
              + Printable.of(line.field(1, ""))
              + "'; those supported are "
              + WfdbFormat.codes());
    }
    List<String> fields = line.fields();
    Integer checksum =
        fields.size() > 6 ? line.integer(6, "the checksum", Short.MIN_VALUE, 0xFFFF) : null;
    return new SignalLine(
        file,
        format.get(),
        Math.max(1, numberIn(layout, "perFrame")),
        numberIn(layout, "skew"),
        numberIn(layout, "offset"),
        checksum,
        fields.size() > 8
            ? Printable.of(String.join(" ", fields.subList(8, fields.size())))
            : "signal " + index);
  }

  private static int numberIn(Matcher layout, String part) {
    return Integer.parseInt(requireNonNullElse(layout.group(part), "0"));
  }

  private static List<Line> readLines(Path file) throws IOException, CommandException {
    if (Files.isDirectory(file) || Files.size(file) > MAX_SIZE) {
      throw new CommandException(
          file + " is not a WFDB header, which is a text file of at most 64 KiB, named *.hea");
    }
    List<String> texts =
        SavedText.decode(Files.readAllBytes(file)).lines().map(String::strip).toList();
    return IntStream.range(0, texts.size())
        .filter(i -> !texts.get(i).isEmpty() && !texts.get(i).startsWith("#"))
        .mapToObj(i -> new Line(file, i + 1, List.of(texts.get(i).split("\\s+"))))
        .toList();
  }
}
