package dev.propolis.tools.internal.stream.input;

import static java.util.Objects.requireNonNull;

import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.stream.Column;
import dev.propolis.tools.internal.stream.input.Lines.Line;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.core.json.JsonFactory;

/** JSON messages one after the other: each is an object, or an array of them. */
final class JsonRows implements Rows {
  private static final JsonFactory JSON = new JsonFactory();
  private static final Pattern START = Pattern.compile("\\s*(\\{|\\[\\s*([{\\]]|$))");

  private final Lines lines;
  private final Shape shape;

  /** Where each line is a message, a broken one spoils only itself. */
  private final boolean byLines;

  private @Nullable JsonParser parser;
  private long linesBefore;
  private long element;

  /** {@code first} is the next of the lines. */
  JsonRows(Lines lines, Line first, Shape shape) {
    this.lines = lines;
    this.shape = shape;
    byLines = first.text().strip().startsWith("{") && !first.isCut() && !goesOn(first.text());
    if (!byLines) {
      parser = JSON.createParser(ObjectReadContext.empty(), lines.rest());
      linesBefore = first.number() - 1;
    }
  }

  static boolean startsAt(Line line) {
    return START.matcher(line.text()).lookingAt();
  }

  private static boolean goesOn(String line) {
    try (JsonParser values = JSON.createParser(ObjectReadContext.empty(), line + "\n")) {
      while (values.nextToken() != null) {
        values.skipChildren();
      }
      return false;
    } catch (JacksonException e) {
      return e.getLocation() != null && e.getLocation().getLineNr() > 1;
    }
  }

  @Override
  public @Nullable Row next() throws IOException {
    while (parser != null || nextLine()) {
      JsonParser current = requireNonNull(parser);
      try {
        Row row = nextIn(current);
        if (row != null) {
          return row;
        }
        drop(current);
      } catch (JacksonIOException e) {
        throw e.getCause();
      } catch (JacksonException | BadValue e) {
        String place = "line " + (linesBefore + current.currentLocation().getLineNr());
        drop(current);
        // Jackson's own message quotes the data.
        BadValue fault = e instanceof BadValue bad ? bad : new BadValue("it is not valid JSON");
        if (!byLines) {
          throw new IOException(place + ": " + fault.getMessage());
        }
        return Row.bad(place, fault);
      }
    }
    return null;
  }

  private void drop(JsonParser ended) {
    ended.close();
    parser = null;
  }

  private boolean nextLine() throws IOException {
    Line line = byLines ? lines.next() : null;
    if (line != null) {
      parser = JSON.createParser(ObjectReadContext.empty(), line.text());
      linesBefore = line.number() - 1;
    }
    return line != null;
  }

  private @Nullable Row nextIn(JsonParser messages) throws BadValue {
    boolean inArray = messages.streamReadContext().inArray();
    JsonToken token = messages.nextToken();
    while (token == JsonToken.END_ARRAY || (token == JsonToken.START_ARRAY && !inArray)) {
      inArray = token == JsonToken.START_ARRAY;
      element = 0;
      token = messages.nextToken();
    }
    if (token == null) {
      return null;
    }
    TokenStreamLocation start = messages.currentTokenLocation();
    String place =
        "line " + (linesBefore + start.getLineNr()) + (inArray ? ", element " + ++element : "");
    JsonValue event =
        JsonValue.read(messages, start.getCharOffset() + Content.MAX_QUERIED_PAYLOAD_SIZE);
    try {
      return Row.of(place, fieldsOf(event));
    } catch (BadValue e) {
      return Row.bad(place, e);
    }
  }

  private List<@Nullable Field> fieldsOf(JsonValue event) throws BadValue {
    if (event.token() != JsonToken.START_OBJECT) {
      throw new BadValue("it is not a JSON object");
    }
    List<@Nullable Field> fields = new ArrayList<>();
    for (Column column : shape.columns()) {
      fields.add(event.at(shape.pathOf(column)));
    }
    return fields;
  }
}
