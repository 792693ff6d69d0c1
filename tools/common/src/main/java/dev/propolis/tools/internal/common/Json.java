package dev.propolis.tools.internal.common;

import static java.util.Objects.requireNonNull;

import com.nimbusds.jose.util.JSONObjectUtils;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.ParseException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A JSON object from one of our own files or servers. */
public final class Json {
  private final Map<?, ?> members;
  private final String source;

  private Json(Map<?, ?> members, String source) {
    this.members = members;
    this.source = source;
  }

  public static Json parse(String text, String source) throws CommandException {
    try {
      return new Json(JSONObjectUtils.parse(text), source);
    } catch (ParseException e) {
      throw new CommandException(source + " is not a JSON object");
    }
  }

  public static Json read(Path file) throws IOException, CommandException {
    return parse(Files.readString(file), file.toString());
  }

  public static String write(Map<String, ?> members) {
    return JSONObjectUtils.toJSONString(members);
  }

  public Optional<String> optionalText(String name) {
    return Optional.ofNullable(members.get(name)).map(Object::toString);
  }

  public String text(String name) throws CommandException {
    return member(name, String.class);
  }

  public boolean flag(String name) {
    return members.get(name) instanceof Boolean flag && flag;
  }

  public int number(String name) throws CommandException {
    return member(name, Number.class).intValue();
  }

  public Optional<Json> optionalObject(String name) {
    return members.get(name) instanceof Map<?, ?> object
        ? Optional.of(new Json(object, source))
        : Optional.empty();
  }

  public List<Json> objects(String name) throws CommandException {
    List<?> items = member(name, List.class);
    return items.stream()
        .map(item -> new Json(item instanceof Map<?, ?> object ? object : Map.of(), source))
        .toList();
  }

  public List<String> texts(String name) throws CommandException {
    List<?> items = member(name, List.class);
    return items.stream().map(String::valueOf).toList();
  }

  private <T> T member(String name, Class<T> type) throws CommandException {
    Object value = members.get(name);
    if (!type.isInstance(value)) {
      throw new CommandException(source + " has no valid " + name);
    }
    return type.cast(requireNonNull(value));
  }
}
