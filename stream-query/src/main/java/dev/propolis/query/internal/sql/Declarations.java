package dev.propolis.query.internal.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.internal.manifest.Program;
import dev.propolis.query.internal.plan.DeclaredStream;
import dev.propolis.query.internal.sql.SqlParser.ColumnDefinitionContext;
import dev.propolis.query.internal.sql.SqlParser.CreateStreamContext;
import dev.propolis.query.internal.sql.SqlParser.SettingContext;
import dev.propolis.query.internal.sql.SqlParser.TypeContext;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.Token;

/** Reads {@code CREATE STREAM}. */
final class Declarations {
  static final int MAX_COLUMNS = 32;
  private static final Set<String> SETTINGS =
      Set.of("topic", "time", "timezone", "lateness", "role");
  private static final int MAX_MEMBER_BYTES = 255;
  private static final int TOPIC_BYTES = 128;
  private static final int LEVEL_BYTES = 64;
  private static final Pattern SEGMENT =
      Pattern.compile(
          "\\.([^.\\[\\]\"'*]+)|\\[([0-9]+)\\]|\\.\"([^\"]+)\"|\\[\"([^\"]+)\"\\]|\\['([^']+)'\\]");
  private static final Pattern SPAN = Pattern.compile("([0-9]{1,9}) ?([a-z]+)");

  private Declarations() {}

  /** {@code levels} are those of the topic that the query reads; 0 is all of it. */
  static DeclaredStream read(CreateStreamContext create, SortedSet<Integer> levels) {
    Map<String, Token> settings = settings(create);
    Token time = settings.get("time");
    String timeKey = time == null ? "" : Syntax.key(text(time));
    Map<String, Program.Field> columns = new LinkedHashMap<>();
    for (ColumnDefinitionContext definition : create.columnDefinition()) {
      String key = Syntax.key(definition.name());
      if (columns.put(key, field(definition, key.equals(timeKey))) != null) {
        throw new Refusal(
            definition, "the column " + Syntax.name(definition.name()) + " is declared twice");
      } else if (columns.size() > MAX_COLUMNS) {
        throw new Refusal(definition, "a stream has at most " + MAX_COLUMNS + " columns");
      }
    }
    Program.Field timeField = columns.get(timeKey);
    if (time != null
        && (timeField == null || !timeField.column().type().equals(ColumnType.TIMESTAMP))) {
      throw new Refusal(time, "time must name a TIMESTAMP column of the stream");
    }
    List<Program.Field> fields = new ArrayList<>(columns.values());
    fields.addAll(List.of(Program.Field.SOURCE, Program.Field.SENT_AT, Program.Field.ORDINAL));
    levels.forEach(level -> fields.add(topic(level)));
    return new DeclaredStream(
        checked(create.name().getStart(), Syntax.name(create.name()), Names::checkAscii),
        List.copyOf(columns.values()),
        checked(required(settings, "topic", create), TopicFilter::of),
        timeField == null ? "" : timeField.column().name(),
        Optional.ofNullable(settings.get("lateness"))
            .map(Declarations::lateness)
            .orElse(Duration.ZERO),
        Optional.ofNullable(settings.get("timezone"))
            .map(Declarations::zone)
            .orElse(ZoneOffset.UTC),
        Optional.ofNullable(settings.get("role")).map(role -> checked(role, Names::checkAscii)),
        List.copyOf(fields));
  }

  static Program.Field topic(int level) {
    return Program.Field.topic(level, level == 0 ? TOPIC_BYTES : LEVEL_BYTES);
  }

  static ZoneId zone(Token name) {
    try {
      return ZoneId.of(text(name));
    } catch (DateTimeException e) {
      throw new Refusal(name, "unknown time zone; write one such as 'Europe/Berlin' or '+08:00'");
    }
  }

  static Program.Field field(ColumnDefinitionContext definition, boolean isRequired) {
    Column column = new Column(Syntax.name(definition.name()), type(definition.type()));
    List<String> path =
        definition.PATH() == null ? List.of() : path(definition.STRING().getSymbol());
    return Program.Field.member(column, definition.NOT() == null && !isRequired, path);
  }

  private static List<String> path(Token string) {
    String path = text(string);
    List<String> segments = new ArrayList<>();
    Matcher segment = SEGMENT.matcher(path);
    int end = 1;
    while (path.startsWith("$") && segment.region(end, path.length()).lookingAt()) {
      IntStream.rangeClosed(1, segment.groupCount())
          .mapToObj(segment::group)
          .filter(Objects::nonNull)
          .forEach(segments::add);
      end = segment.end();
    }
    if (segments.isEmpty() || end < path.length()) {
      throw new Refusal(
          string, "a path names one member, as in '$.a.b[0]' or '$.\"a.b\"', without wildcards");
    } else if (segments.stream()
        .anyMatch(member -> member.getBytes(UTF_8).length > MAX_MEMBER_BYTES)) {
      throw new Refusal(string, "a member's name has at most " + MAX_MEMBER_BYTES + " bytes");
    }
    return List.copyOf(segments);
  }

  /** Returns the milliseconds in a unit, by eKuiper's name or the usual one, or 0. */
  static long unit(String name) {
    return switch (name) {
      case "ms" -> 1;
      case "s", "ss" -> 1000;
      case "m", "mi", "min" -> 60_000;
      case "h", "hh" -> 3_600_000;
      case "d", "dd" -> 86_400_000;
      default -> 0;
    };
  }

  private static Map<String, Token> settings(CreateStreamContext create) {
    Map<String, Token> settings = new HashMap<>();
    for (SettingContext setting : create.setting()) {
      String name = Syntax.key(setting.name());
      if (!SETTINGS.contains(name)) {
        throw new Refusal(
            setting,
            "unknown setting " + name + "; a stream has topic, time, timezone, lateness and role");
      } else if (setting.STRING() == null) {
        throw new Refusal(setting.value, "a text goes in single quotes");
      } else if (settings.put(name, setting.value) != null) {
        throw new Refusal(setting, name + " is set twice");
      }
    }
    return settings;
  }

  private static Token required(
      Map<String, Token> settings, String name, CreateStreamContext create) {
    Token value = settings.get(name);
    if (value == null) {
      throw new Refusal(create.WITH().getSymbol(), "the stream needs the setting " + name);
    }
    return value;
  }

  static ColumnType type(TypeContext definition) {
    List<Integer> sizes =
        definition.sizes.stream().map(size -> Syntax.integer(size, 0, 65_535, "a size")).toList();
    String name = Syntax.key(definition.name());
    int size = sizes.isEmpty() ? 0 : sizes.get(0);
    int scale = sizes.size() < 2 ? 0 : sizes.get(1);
    try {
      return switch (name) {
        case "int", "integer", "smallint", "tinyint" ->
            new ColumnType(ColumnType.Kind.INT, size, scale);
        case "bigint" -> new ColumnType(ColumnType.Kind.BIGINT, size, scale);
        case "timestamp", "datetime" -> new ColumnType(ColumnType.Kind.TIMESTAMP, size, scale);
        case "decimal", "numeric" ->
            sizes.isEmpty()
                ? ColumnType.decimal(ColumnType.MAX_DIGITS, 3)
                : ColumnType.decimal(size, scale);
        case "varchar", "text", "string" ->
            new ColumnType(
                ColumnType.Kind.VARCHAR,
                sizes.isEmpty() ? ColumnType.DEFAULT_TEXT_BYTES : size,
                scale);
        case "float", "double", "real" -> new ColumnType(ColumnType.Kind.DOUBLE, size, scale);
        case "boolean", "bool" -> new ColumnType(ColumnType.Kind.BOOLEAN, size, scale);
        default ->
            throw new Refusal(
                definition,
                "the type "
                    + name.toUpperCase(Locale.ROOT)
                    + " is not supported; use INT, BIGINT, DECIMAL, DOUBLE, BOOLEAN, TIMESTAMP or VARCHAR");
      };
    } catch (IllegalArgumentException e) {
      throw new Refusal(definition, String.valueOf(e.getMessage()));
    }
  }

  /** Reads a whole number and its unit. */
  static Optional<Duration> span(String text) {
    Matcher span = SPAN.matcher(text);
    return span.matches() && unit(span.group(2)) > 0
        ? Optional.of(Duration.ofMillis(Long.parseLong(span.group(1)) * unit(span.group(2))))
        : Optional.empty();
  }

  private static Duration lateness(Token value) {
    return span(text(value))
        .orElseThrow(
            () ->
                new Refusal(
                    value, "lateness is a whole number and one of ms, s, m, h or d, such as '2s'"));
  }

  private interface Check {
    Object apply(String text) throws FormatException;
  }

  private static String checked(Token value, Check check) {
    return checked(value, text(value), check);
  }

  private static String checked(Token place, String text, Check check) {
    try {
      check.apply(text);
      return text;
    } catch (FormatException e) {
      throw new Refusal(place, String.valueOf(e.getMessage()));
    }
  }

  private static String text(Token string) {
    return Syntax.unquote(string.getText());
  }
}
