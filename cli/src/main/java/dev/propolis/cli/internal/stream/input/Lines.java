package dev.propolis.cli.internal.stream.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** The numbered lines of a file in UTF-8, or in UTF-16 with a byte order mark. */
final class Lines implements Closeable {
  static final int MAX_LENGTH = 65_536;

  /** A line that is not blank. */
  record Line(long number, String text) {
    @Override
    public String toString() {
      return "line " + number;
    }
  }

  private final Reader reader;
  private final char[] buffer = new char[16_384];
  private final StringBuilder line = new StringBuilder();
  private int position;
  private int limit;
  private boolean afterReturn;
  private long number;

  Lines(InputStream source) throws IOException {
    InputStream input = new BufferedInputStream(source);
    input.mark(2);
    int mark = input.read() << 8 | input.read();
    boolean utf16 = mark == 0xFFFE || mark == 0xFEFF;
    input.reset();
    reader = new InputStreamReader(input, utf16 ? StandardCharsets.UTF_16 : UTF_8);
  }

  /** Returns null at the end. Unlike BufferedReader, it holds no line of unbounded length. */
  @Nullable Line next() throws IOException {
    while (readLine()) {
      number++;
      String text = line.toString();
      text = text.startsWith("\uFEFF") ? text.substring(1) : text;
      if (!text.isBlank()) {
        return new Line(number, text);
      }
    }
    return null;
  }

  private boolean readLine() throws IOException {
    line.setLength(0);
    while (position < limit || fill()) {
      char next = buffer[position++];
      boolean endsPair = afterReturn && next == '\n';
      afterReturn = next == '\r';
      if (next != '\r' && next != '\n') {
        if (line.append(next).length() > MAX_LENGTH) {
          throw new IOException(
              "line " + (number + 1) + " is longer than " + MAX_LENGTH + " characters");
        }
      } else if (!endsPair) {
        return true;
      }
    }
    return !line.isEmpty();
  }

  private boolean fill() throws IOException {
    position = 0;
    limit = reader.read(buffer);
    return limit > 0;
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
