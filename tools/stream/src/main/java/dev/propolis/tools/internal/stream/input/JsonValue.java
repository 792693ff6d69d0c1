package dev.propolis.tools.internal.stream.input;

import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.wire.Printable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.io.JsonStringEncoder;

/**
 * One event's JSON. Unlike a tree of Jackson's, it keeps repeated names and a number's spelling.
 */
record JsonValue(JsonToken token, String text, List<String> names, List<JsonValue> values) {
  private static final JsonValue NULL =
      new JsonValue(JsonToken.VALUE_NULL, "null", List.of(), List.of());

  /** As in SQL, case matters only where it tells two members apart. */
  private static final List<BiPredicate<String, String>> LIKENESSES =
      List.of(
          String::equals,
          String::equalsIgnoreCase,
          (a, b) -> Shape.normalize(a).equals(Shape.normalize(b)));

  /** Reads the value at the parser's token, which must end by the character {@code limit}. */
  static JsonValue read(JsonParser parser, long limit) throws BadValue {
    JsonToken token = parser.currentToken();
    if (!token.isStructStart()) {
      return new JsonValue(token, parser.getString(), List.of(), List.of());
    }
    List<String> names = new ArrayList<>();
    List<JsonValue> values = new ArrayList<>();
    while (!parser.nextToken().isStructEnd()) {
      if (parser.currentLocation().getCharOffset() > limit) {
        throw new BadValue(
            "an object is longer than "
                + Content.MAX_QUERIED_PAYLOAD_SIZE
                + " characters; a file holds one for each event, or an array of them");
      } else if (parser.currentToken() == JsonToken.PROPERTY_NAME) {
        names.add(parser.currentName());
      } else {
        values.add(read(parser, limit));
      }
    }
    return new JsonValue(token, "", names, values);
  }

  /** Returns null for what is null, or is not there. */
  @Nullable Field at(List<String> path) throws BadValue {
    JsonValue value = this;
    for (String step : path) {
      value = value.token == JsonToken.START_ARRAY ? value.element(step) : value.member(step);
    }
    return value.token == JsonToken.VALUE_NULL
        ? null
        : value.token == JsonToken.VALUE_STRING
            ? new Field(value.text, false)
            : new Field(value.json(), true);
  }

  private JsonValue element(String digits) {
    int index = digits.matches("[0-9]{1,9}") ? Integer.parseInt(digits) : values.size();
    return index < values.size() ? values.get(index) : NULL;
  }

  private JsonValue member(String wanted) throws BadValue {
    for (BiPredicate<String, String> isLike : LIKENESSES) {
      JsonValue found = null;
      for (int i = 0; i < names.size(); i++) {
        if (isLike.test(names.get(i), wanted)) {
          if (found != null) {
            throw new BadValue("it has " + Printable.of(wanted) + " twice");
          }
          found = values.get(i);
        }
      }
      if (found != null) {
        return found;
      }
    }
    return NULL;
  }

  private String json() {
    return switch (token) {
      case START_ARRAY ->
          values.stream().map(JsonValue::json).collect(Collectors.joining(",", "[", "]"));
      case START_OBJECT ->
          IntStream.range(0, names.size())
              .mapToObj(i -> quoted(names.get(i)) + ":" + values.get(i).json())
              .collect(Collectors.joining(",", "{", "}"));
      case VALUE_STRING -> quoted(text);
      default -> text;
    };
  }

  private static String quoted(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    JsonStringEncoder.getInstance().quoteAsString(text, quoted);
    return quoted.append('"').toString();
  }

  @Override
  public String toString() {
    return token.name();
  }
}
