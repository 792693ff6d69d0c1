package dev.propolis.tools.internal.stream.input;

import dev.propolis.storage.internal.SavedText;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import org.apache.commons.io.input.UnsynchronizedBufferedReader;
import org.jspecify.annotations.Nullable;

/** The numbered lines of a text file. */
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

  private final StringBuilder line = new StringBuilder();

  private boolean afterReturn;
  private long number;

  Lines(InputStream source) throws IOException {
    reader = new UnsynchronizedBufferedReader(SavedText.reader(source));
  }

  /** Returns null at the end. Unlike BufferedReader, it holds no line of unbounded length. */
  @Nullable Line next() throws IOException {
    while (readLine()) {
      number++;
      String text = SavedText.withoutMark(line.toString());
      if (!text.isBlank()) {
        return new Line(number, text);
      }
    }
    return null;
  }

  private boolean readLine() throws IOException {
    line.setLength(0);
    for (int next = reader.read(); next >= 0; next = reader.read()) {
      boolean endsPair = afterReturn && next == '\n';
      afterReturn = next == '\r';
      if (next != '\r' && next != '\n') {
        if (line.append((char) next).length() > MAX_LENGTH) {
          throw new IOException(
              "line " + (number + 1) + " is longer than " + MAX_LENGTH + " characters");
        }
      } else if (!endsPair) {
        return true;
      }
    }
    return !line.isEmpty();
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
