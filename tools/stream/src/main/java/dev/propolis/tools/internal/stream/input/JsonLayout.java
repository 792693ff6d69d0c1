package dev.propolis.tools.internal.stream.input;

import java.util.Arrays;
import java.util.List;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/** JSON Lines: one object a line, with a member for each column. Other members are ignored. */
record JsonLayout(List<String> names) implements Layout {
  private static final JsonFactory JSON = new JsonFactory();

  @Override
  public List<String> fields(String line) throws BadValue {
    String[] fields = new String[names.size()];
    try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), line)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw new BadValue("it is not a JSON object; JSON Lines has one object on each line");
      }
      while (parser.nextToken() == JsonToken.PROPERTY_NAME) {
        int column = names.indexOf(Layout.normalize(parser.currentName()));
        JsonToken value = parser.nextToken();
        if (column < 0) {
          parser.skipChildren();
        } else if (fields[column] != null) {
          throw new BadValue("it has " + names.get(column) + " twice");
        } else if (value != JsonToken.VALUE_STRING && !value.isNumeric()) {
          throw new BadValue(names.get(column) + " is neither a number nor a string");
        } else {
          fields[column] = parser.getString();
        }
      }
      if (parser.nextToken() != null) {
        throw new BadValue("more follows its JSON object");
      }
    } catch (JacksonException e) {
      throw new BadValue("it is not valid JSON; JSON Lines has one whole object on each line");
    }
    List<String> result = Arrays.asList(fields);
    if (result.contains(null)) {
      throw new BadValue("it has no member " + names.get(result.indexOf(null)));
    }
    return result;
  }
}
