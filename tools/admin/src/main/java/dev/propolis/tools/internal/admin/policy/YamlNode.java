package dev.propolis.tools.internal.admin.policy;

import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.Printable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/**
 * A part of a YAML document, with its line. Every scalar is the text that was written, so {@code
 * no}, {@code 1e3} and {@code 12:30} are names like any other.
 */
final class YamlNode {
  private static final int MAX_DEPTH = 8;

  /** What a word processor makes of quotes and spaces, and the two ways to write "nothing". */
  private static final Pattern MISLEADING =
      Pattern.compile("~|null|Null|NULL|.*[\u2018-\u201F\u00AB\u00BB\u00A0].*");

  private static final Pattern NO_BREAK_AS_SPACE = Pattern.compile("(^[ -]*|:)\u00A0");

  /** The filter for all topics as a key without quotes, which YAML takes for a comment. */
  private static final Pattern HASH_AS_KEY =
      Pattern.compile("[ \\t]+#[ \\t]*:[ \\t]*[\"']?[\\w-]+[\"']?[ \\t]*(#.*)?");

  private static final Pattern JOINER_OF_EMOJI = Pattern.compile("\u200D(?=\\p{So})");

  private enum Kind {
    EMPTY,
    TEXT,
    LIST,
    MAP
  }

  /** A key and its value. */
  record Entry(YamlNode key, YamlNode value) {}

  final int line;
  private final Kind kind;
  private final String text;
  private final boolean quoted;
  private final List<YamlNode> items = new ArrayList<>();
  private final Map<String, Entry> entries = new LinkedHashMap<>();

  private YamlNode(int line, Kind kind, String text, boolean quoted) {
    this.line = line;
    this.kind = kind;
    this.text = text;
    this.quoted = quoted;
  }

  /** Returns the one document of a text. */
  static YamlNode parse(String text) throws FormatException {
    refuseMisleadingLines(text);
    LoadSettings settings = LoadSettings.builder().setCodePointLimit(Integer.MAX_VALUE).build();
    try {
      Iterator<Event> events = new Parse(settings).parseString(text).iterator();
      events.next();
      if (events.next().getEventId() != Event.ID.DocumentStart) {
        throw new FormatException("line 1: the file is empty");
      }
      YamlNode root = read(events.next(), events, 0);
      events.next();
      Event after = events.next();
      if (after.getEventId() != Event.ID.StreamEnd) {
        throw refusal(lineOf(after), "a second document starts here");
      }
      return root;
    } catch (MarkedYamlEngineException e) {
      throw refusal(
          e.getProblemMark().map(Mark::getLine).orElse(0) + 1,
          "this is not YAML: " + Printable.of(e.getProblem()));
    } catch (YamlEngineException e) {
      throw new FormatException("this is not YAML: " + Printable.of(e.getMessage()));
    }
  }

  /**
   * Whether a file must have this character as an escape. A decoder gives U+FFFD for what it cannot
   * read.
   */
  static boolean isHidden(int c) {
    String text = Character.toString(c);
    return c != '\n' && c != '\t' && (c == '\uFFFD' || !Printable.of(text).equals(text));
  }

  String text() throws FormatException {
    if (kind == Kind.EMPTY) {
      throw refuse("a value is missing; one that starts with # needs quotes");
    }
    require(Kind.TEXT, "one value");
    if (!quoted && MISLEADING.matcher(text).matches()) {
      throw refuse(
          "'"
              + Printable.of(text)
              + "' needs straight quotes around it, if it is meant as it stands");
    }
    return text;
  }

  /** Returns what the text stands for among the choices. */
  <T> T oneOf(Map<String, T> choices) throws FormatException {
    T chosen = choices.get(text().toLowerCase(Locale.ROOT));
    if (chosen == null) {
      throw refuse(
          "'"
              + Printable.of(text)
              + "' is none of "
              + String.join(", ", new TreeSet<>(choices.keySet())));
    }
    return chosen;
  }

  List<YamlNode> list() throws FormatException {
    require(Kind.LIST, "a list, as in [a, b]");
    return items;
  }

  List<Entry> entries() throws FormatException {
    require(Kind.MAP, "keys with values");
    return List.copyOf(entries.values());
  }

  /** Refuses any other key: a misspelt one must not pass for an absent one. */
  YamlNode withKeys(String... known) throws FormatException {
    for (Entry entry : entries()) {
      if (!List.of(known).contains(entry.key.text)) {
        throw entry.key.refuse(
            "the key '"
                + Printable.of(entry.key.text)
                + "' is none of "
                + String.join(", ", known));
      }
    }
    return this;
  }

  boolean has(String key) {
    return entries.containsKey(key);
  }

  /** Returns the key's value, which is empty if the key is absent. */
  YamlNode get(String key) {
    Entry entry = entries.get(key);
    return entry == null ? new YamlNode(line, Kind.EMPTY, "", false) : entry.value;
  }

  FormatException refuse(String cause) {
    return refusal(line, cause);
  }

  private void require(Kind wanted, String inWords) throws FormatException {
    if (kind != wanted && kind != Kind.EMPTY) {
      throw refuse("this must be " + inWords);
    }
  }

  private static YamlNode read(Event event, Iterator<Event> events, int depth)
      throws FormatException {
    int line = lineOf(event);
    if (((NodeEvent) event).getAnchor().isPresent()) {
      throw refusal(
          line,
          "anchors and aliases are not taken; write the value out, in quotes if it starts with & or *");
    }
    if (depth > MAX_DEPTH) {
      throw refusal(line, "this is nested too deeply");
    }
    if (event instanceof ScalarEvent scalar) {
      refuseTag(scalar.getTag(), line);
      return scalar(scalar);
    }
    refuseTag(((CollectionStartEvent) event).getTag(), line);
    YamlNode node =
        new YamlNode(
            line, event.getEventId() == Event.ID.MappingStart ? Kind.MAP : Kind.LIST, "", false);
    for (Event next = events.next(); !(next instanceof CollectionEndEvent); next = events.next()) {
      YamlNode item = read(next, events, depth + 1);
      if (node.kind == Kind.LIST) {
        node.items.add(item);
        continue;
      }
      Entry earlier =
          node.entries.putIfAbsent(
              item.text(), new Entry(item, read(events.next(), events, depth + 1)));
      if (earlier != null) {
        throw item.refuse(
            "the key '" + Printable.of(item.text) + "' is on line " + earlier.key.line + " too");
      }
    }
    return node;
  }

  private static YamlNode scalar(ScalarEvent scalar) throws FormatException {
    int line = lineOf(scalar);
    // YAML would fold a line that is indented too far into the value above it.
    if (scalar.getEndMark().orElseThrow().getLine() + 1 != line) {
      throw refusal(
          line,
          "a value must stay on one line; check its quotes, and the indentation of the next line");
    }
    boolean isEmpty = scalar.isPlain() && scalar.getValue().isEmpty();
    return new YamlNode(
        line, isEmpty ? Kind.EMPTY : Kind.TEXT, scalar.getValue(), !scalar.isPlain());
  }

  private static void refuseTag(Optional<String> tag, int line) throws FormatException {
    if (tag.isPresent()) {
      throw refusal(line, "tags are not taken; a value that starts with ! needs quotes");
    }
  }

  private static void refuseMisleadingLines(String text) throws FormatException {
    List<String> lines = text.lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      if (NO_BREAK_AS_SPACE.matcher(lines.get(i)).find()) {
        throw refusal(i + 1, "it has a no-break space where a space belongs");
      }
      if (HASH_AS_KEY.matcher(lines.get(i)).matches()) {
        throw refusal(i + 1, "YAML takes this line for a comment; the filter # needs quotes");
      }
      OptionalInt hidden =
          JOINER_OF_EMOJI
              .matcher(lines.get(i))
              .replaceAll("")
              .codePoints()
              .filter(c -> (c < ' ' || c > '~') && isHidden(c))
              .findFirst();
      if (hidden.isPresent()) {
        throw refusal(
            i + 1,
            hidden.getAsInt() == '\uFFFD' || hidden.getAsInt() == 0
                ? "the file is not in UTF-8; save it so"
                : "it has the invisible character U+%04X".formatted(hidden.getAsInt()));
      }
    }
  }

  private static int lineOf(Event event) {
    return event.getStartMark().orElseThrow().getLine() + 1;
  }

  private static FormatException refusal(int line, String cause) {
    return new FormatException("line " + line + ": " + cause);
  }
}
