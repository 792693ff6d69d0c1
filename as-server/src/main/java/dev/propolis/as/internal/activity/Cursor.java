package dev.propolis.as.internal.activity;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.http.Slice;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a page has ended: the values that its last row is sorted by. Callers pass it back unread.
 */
record Cursor(long number, String first, String second) {
  /** The first millisecond of the year 10000, which is beyond every stored time. */
  static final long END_OF_TIME = 253_402_300_800_000L;

  private static final Pattern FORM = Pattern.compile("(-?[0-9]{1,19})\n([^\n\0]*)\n([^\n\0]*)");

  /** Returns nothing for an empty text, which asks for the first page. */
  static Optional<Cursor> parse(String text) {
    if (text.isEmpty()) {
      return Optional.empty();
    }
    try {
      Matcher parts = FORM.matcher(new String(Base64Url.decode(text, "cursor"), UTF_8));
      if (parts.matches()) {
        return Optional.of(
            new Cursor(Long.parseLong(parts.group(1)), parts.group(2), parts.group(3)));
      }
    } catch (FormatException | NumberFormatException e) {
      // Reported below.
    }
    throw malformed();
  }

  static Refusal malformed() {
    return Refusal.invalidRequest(
        "The parameter 'after' must be the next_after of an earlier page.");
  }

  /** Reads the number as milliseconds. */
  Instant time() {
    if (number < 0 || number > END_OF_TIME) {
      throw malformed();
    }
    return Instant.ofEpochMilli(number);
  }

  @Override
  public String toString() {
    return Base64Url.encode((number + "\n" + first + "\n" + second).getBytes(UTF_8));
  }

  /** A row of a listing, with its place. */
  record Placed<T>(T item, Cursor place) {
    static <T> List<T> itemsOf(Slice<Placed<T>> page) {
      return page.items().stream().map(Placed::item).toList();
    }

    static <T> Optional<String> endOf(Slice<Placed<T>> page) {
      return page.continuesAfter().map(last -> last.place.toString());
    }
  }
}
