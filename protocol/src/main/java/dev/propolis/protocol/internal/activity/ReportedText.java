package dev.propolis.protocol.internal.activity;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import dev.propolis.protocol.internal.wire.Printable;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The bounds of a report's members. Writers keep to them, and readers apply them again. */
public final class ReportedText {
  public static final int MAX_LENGTH = 256;

  private static final String CUT = "...";
  private static final Pattern LABEL = Pattern.compile("[a-z0-9_]{1,40}");
  private static final long LAST_MILLISECOND = Instant.parse("9999-12-31T23:59:59Z").toEpochMilli();

  private ReportedText() {}

  /** Returns {@link Printable} text of a bounded length. A second call changes nothing. */
  public static String of(String text) {
    String printable = Printable.of(text);
    if (printable.length() <= MAX_LENGTH) {
      return printable;
    }
    int end = MAX_LENGTH - CUT.length();
    return printable.substring(0, Character.isLowSurrogate(printable.charAt(end)) ? end - 1 : end)
        + CUT;
  }

  /** Takes any word of a label's form, since a later release may have new ones. */
  static String label(JsonMembers json, String name) throws FormatException {
    String label = json.text(name);
    if (!LABEL.matcher(label).matches()) {
      throw json.invalid(name);
    }
    return label;
  }

  /** Returns a client's name, or an empty text for none. */
  static String client(JsonMembers json) throws FormatException {
    String name = json.text("client");
    return Names.isValid(name) ? name : "";
  }

  static long number(JsonMembers json, String name, long max) throws FormatException {
    long number = json.number(name);
    if (number < 0 || number > max) {
      throw json.invalid(name);
    }
    return number;
  }

  static int count(JsonMembers json, String name) throws FormatException {
    return (int) number(json, name, Integer.MAX_VALUE);
  }

  static Instant time(JsonMembers json, String name) throws FormatException {
    return Instant.ofEpochMilli(number(json, name, LAST_MILLISECOND));
  }

  static <T> List<T> objects(JsonMembers json, String name, int max, JsonMembers.Reader<T> reader)
      throws FormatException {
    requireAtMost(json, name, max);
    return json.objects(name, reader);
  }

  static void requireAtMost(JsonMembers json, String name, int max) throws FormatException {
    if (json.array(name).size() > max) {
      throw new FormatException(name + " can have " + max + " elements");
    }
  }

  /** Returns the bytes that an object takes in an array. */
  static int sizeOf(Map<String, Object> object) {
    return JSONObjectUtils.toJSONString(object).getBytes(UTF_8).length + 1;
  }
}
