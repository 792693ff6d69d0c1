package dev.propolis.query.internal.sql;

import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.internal.plan.DeclaredStream;
import dev.propolis.query.internal.sql.SqlParser.ColumnDefinitionContext;
import dev.propolis.query.internal.sql.SqlParser.CreateStreamContext;
import dev.propolis.query.internal.sql.SqlParser.SettingContext;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.Token;

/** Reads {@code CREATE STREAM}. */
final class Declarations {
  static final int MAX_COLUMNS = 32;
  private static final Set<String> SETTINGS = Set.of("topic", "time", "lateness", "role");
  private static final Pattern SPAN = Pattern.compile("([0-9]{1,9}) ?([a-z]+)");

  private Declarations() {}

  static DeclaredStream read(CreateStreamContext create) {
    Map<String, Column> columns = new LinkedHashMap<>();
    for (ColumnDefinitionContext definition : create.columnDefinition()) {
      Column column = new Column(Syntax.name(definition.column), type(definition));
      if (columns.put(Syntax.key(column.name()), column) != null) {
        throw new Refusal(definition, "the column " + column.name() + " is declared twice");
      } else if (columns.size() > MAX_COLUMNS) {
        throw new Refusal(definition, "a stream has at most " + MAX_COLUMNS + " columns");
      }
    }
    Map<String, Token> settings = settings(create);
    Token time = required(settings, "time", create);
    Column timeColumn = columns.get(Syntax.key(text(time)));
    if (timeColumn == null || !timeColumn.type().equals(ColumnType.TIMESTAMP)) {
      throw new Refusal(time, "time must name a TIMESTAMP column of the stream");
    }
    return new DeclaredStream(
        checked(create.name().getStart(), Syntax.name(create.name()), Names::checkAscii),
        List.copyOf(columns.values()),
        checked(required(settings, "topic", create), TopicFilter::of),
        timeColumn,
        Optional.ofNullable(settings.get("lateness")).map(Declarations::span).orElse(Duration.ZERO),
        Optional.ofNullable(settings.get("role")).map(role -> checked(role, Names::checkAscii)));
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
            setting, "unknown setting " + name + "; a stream has topic, time, lateness and role");
      } else if (settings.put(name, setting.STRING().getSymbol()) != null) {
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

  private static ColumnType type(ColumnDefinitionContext definition) {
    List<Integer> sizes =
        definition.sizes.stream().map(size -> Syntax.integer(size, 0, 65_535, "a size")).toList();
    String name = Syntax.key(definition.type);
    int size = sizes.isEmpty() ? 0 : sizes.get(0);
    int scale = sizes.size() < 2 ? 0 : sizes.get(1);
    try {
      return switch (name) {
        case "int", "integer" -> new ColumnType(ColumnType.Kind.INT, size, scale);
        case "bigint" -> new ColumnType(ColumnType.Kind.BIGINT, size, scale);
        case "timestamp" -> new ColumnType(ColumnType.Kind.TIMESTAMP, size, scale);
        case "decimal", "numeric" -> ColumnType.decimal(size, scale);
        case "varchar", "text", "string" ->
            new ColumnType(
                ColumnType.Kind.VARCHAR,
                sizes.isEmpty() ? ColumnType.DEFAULT_TEXT_BYTES : size,
                scale);
        case "float", "double", "real" ->
            throw new Refusal(definition.type, "numbers are exact; use DECIMAL(digits, scale)");
        default ->
            throw new Refusal(
                definition.type,
                "unknown type " + name + "; use INT, BIGINT, DECIMAL, TIMESTAMP or VARCHAR");
      };
    } catch (IllegalArgumentException e) {
      throw new Refusal(definition.type, String.valueOf(e.getMessage()));
    }
  }

  private static Duration span(Token value) {
    Matcher span = SPAN.matcher(text(value));
    if (!span.matches() || unit(span.group(2)) == 0) {
      throw new Refusal(
          value, "lateness is a whole number and one of ms, s, m, h or d, such as '2s'");
    }
    return Duration.ofMillis(Long.parseLong(span.group(1)) * unit(span.group(2)));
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
