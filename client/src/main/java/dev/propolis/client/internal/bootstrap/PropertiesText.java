package dev.propolis.client.internal.bootstrap;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.propolis.client.internal.support.Failures;
import dev.propolis.storage.internal.SavedText;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.io.ByteOrderMark;

/** Changes settings in a properties file's bytes. Every other line stays as it is. */
final class PropertiesText {
  private static final Pattern LINE = Pattern.compile("([^\\r\\n]*)(\\r\\n|\\r|\\n)");
  private static final Pattern COMMENT = Pattern.compile("[ \\t\\f]*[#!]");
  private static final Pattern PRINTABLE_ASCII = Pattern.compile("[!-~]*");

  private PropertiesText() {}

  /**
   * Sets each setting to its value, which is printable ASCII or a client's name. An empty value
   * removes the line.
   */
  static byte[] with(byte[] original, Map<Setting, String> changes) {
    ByteOrderMark mark = SavedText.markOf(original);
    // Outside UTF-16, one character for each byte keeps a comment in any encoding intact.
    Charset charset =
        mark == null || mark.equals(ByteOrderMark.UTF_8)
            ? ISO_8859_1
            : Charset.forName(mark.getCharsetName());
    String text = new String(original, charset);
    int start = mark == null ? 0 : new String(mark.getBytes(), charset).length();
    String newline = text.contains("\r\n") ? "\r\n" : "\n";
    StringBuilder result = new StringBuilder(text.substring(0, start));
    Map<Setting, String> left = new TreeMap<>(changes);
    for (String line : logicalLines(text.substring(start), newline)) {
      Setting setting = settingOf(line).filter(left::containsKey).orElse(null);
      result.append(
          setting == null ? line : line(setting, requireNonNull(left.remove(setting)), newline));
    }
    left.forEach((setting, value) -> result.append(line(setting, value, newline)));
    return result.toString().getBytes(charset);
  }

  /** Splits after each line that no backslash continues. Each part ends with a line break. */
  private static List<String> logicalLines(String text, String newline) {
    boolean ended = text.isEmpty() || text.endsWith("\n") || text.endsWith("\r");
    List<String> lines = new ArrayList<>();
    StringBuilder open = new StringBuilder();
    Matcher line = LINE.matcher(ended ? text : text + newline);
    while (line.find()) {
      boolean comment = open.isEmpty() && COMMENT.matcher(line.group(1)).lookingAt();
      open.append(line.group());
      if (comment || !isContinued(line.group(1))) {
        lines.add(open.toString());
        open.setLength(0);
      }
    }
    if (!open.isEmpty()) {
      lines.add(open + newline);
    }
    return lines;
  }

  private static boolean isContinued(String line) {
    boolean continued = false;
    for (int i = line.length() - 1; i >= 0 && line.charAt(i) == '\\'; i--) {
      continued = !continued;
    }
    return continued;
  }

  private static Optional<Setting> settingOf(String line) {
    Properties parsed = new Properties();
    try {
      parsed.load(new StringReader(line));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return parsed.stringPropertyNames().stream().findFirst().flatMap(Setting::ofKey);
  }

  private static String line(Setting setting, String value, String newline) {
    // Values come from servers, and must not add lines of their own.
    String text = value.replace("\\", "\\\\");
    if (setting == Setting.CLIENT_ID) {
      text = text.chars().mapToObj(PropertiesText::escaped).collect(Collectors.joining());
    }
    if (!PRINTABLE_ASCII.matcher(text).matches()) {
      throw Failures.invalid(setting + " cannot be saved: it is not printable ASCII");
    }
    return value.isEmpty() ? "" : setting + "=" + text + newline;
  }

  /** An escape reads the same in a file of any encoding. */
  private static String escaped(int c) {
    return c == ' ' || c > 0x7F ? String.format("\\u%04x", c) : Character.toString(c);
  }
}
