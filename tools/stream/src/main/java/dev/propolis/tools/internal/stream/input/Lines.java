package dev.propolis.tools.internal.stream.input;

import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.storage.internal.SavedText;
import dev.propolis.tools.internal.common.Separator;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.io.input.UnsynchronizedBufferedReader;
import org.jspecify.annotations.Nullable;

/** The numbered lines of a text file. */
final class Lines implements Closeable {
  /** A line may be a message. */
  static final int MAX_LENGTH = Content.MAX_QUERIED_PAYLOAD_SIZE;

  /** A line. If it is cut, it goes on beyond the longest that is held. */
  record Line(long number, String text, boolean isCut) {
    @Override
    public String toString() {
      return "line " + number;
    }
  }

  private final Reader reader;
  private final StringBuilder line = new StringBuilder();
  private final Deque<Line> ahead = new ArrayDeque<>();
  private boolean afterReturn;
  private long number;

  Lines(InputStream source) throws IOException {
    reader = new UnsynchronizedBufferedReader(SavedText.reader(source));
  }

  /** Returns the next line that is not blank, even if it is cut, and leaves it to be read. */
  @Nullable Line peek() throws IOException {
    Line next = nextOrBlank();
    while (next != null && !next.isCut && next.text.isBlank()) {
      next = nextOrBlank();
    }
    if (next != null) {
      ahead.push(next);
    }
    return next;
  }

  /** Returns the next line that is not blank, or null at the end. */
  @Nullable Line next() throws IOException {
    Line next = peek();
    if (next != null && next.isCut) {
      throw new IOException(next + " is longer than " + MAX_LENGTH + " characters");
    }
    return ahead.poll();
  }

  /**
   * As {@link #next}, with the further lines of a quoted field that ends within the length of one.
   */
  @Nullable Line nextRecord(List<Separator> separators) throws IOException {
    Line first = next();
    if (first == null || isWhole(first.text, separators)) {
      return first;
    }
    List<Line> further = new ArrayList<>();
    StringBuilder text = new StringBuilder(first.text);
    for (Line next = nextOrBlank(); next != null; next = nextOrBlank()) {
      further.add(next);
      if (text.append('\n').append(next.text).length() > MAX_LENGTH) {
        break;
      }
      if (next.text.indexOf('"') >= 0 && isWhole(text.toString(), separators)) {
        return new Line(first.number, text.toString(), false);
      }
    }
    unread(further);
    return first;
  }

  private static boolean isWhole(String text, List<Separator> separators) {
    return text.indexOf('"') < 0
        || text.chars().filter(c -> c == '"').count() % 2 == 0
        || separators.stream().allMatch(each -> each.split(text).isPresent());
  }

  void unread(List<Line> lines) {
    for (int i = lines.size() - 1; i >= 0; i--) {
      ahead.push(lines.get(i));
    }
  }

  /** Returns all that has not been read, whatever the length of its lines. */
  Reader rest() {
    String lineEnd = afterReturn ? "\r" : "\n";
    Reader held =
        new StringReader(
            ahead.stream()
                .map(next -> next.isCut ? next.text : next.text + lineEnd)
                .collect(Collectors.joining()));
    // Unlike a SequenceReader, it does not wait for a live pipe to fill the buffer.
    return new Reader() {
      @Override
      public int read(char[] buffer, int offset, int length) throws IOException {
        int count = held.read(buffer, offset, length);
        return count >= 0 ? count : reader.read(buffer, offset, length);
      }

      @Override
      public void close() {}
    };
  }

  /** Unlike BufferedReader, it holds no line of unbounded length. */
  private @Nullable Line nextOrBlank() throws IOException {
    if (!ahead.isEmpty()) {
      return ahead.pop();
    }
    return readLine()
        ? new Line(++number, SavedText.withoutMark(line.toString()), line.length() > MAX_LENGTH)
        : null;
  }

  private boolean readLine() throws IOException {
    line.setLength(0);
    for (int next = reader.read(); next >= 0; next = reader.read()) {
      boolean endsPair = afterReturn && next == '\n';
      afterReturn = next == '\r';
      boolean isBreak = next == '\r' || next == '\n';
      if (isBreak ? !endsPair : line.append((char) next).length() > MAX_LENGTH) {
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
