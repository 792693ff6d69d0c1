package dev.propolis.protocol.internal.wire;

import com.nimbusds.jose.util.JSONObjectUtils;
import java.text.ParseException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The members of a JSON object, by type. Errors name the member and quote nothing. */
public final class JsonMembers {
  private final Map<?, ?> members;
  private final String subject;

  /** Turns one element of an array into a value. */
  public interface Reader<T> {
    T read(JsonMembers object) throws FormatException;
  }

  private JsonMembers(Map<?, ?> members, String subject) {
    this.members = members;
    this.subject = subject;
  }

  /** Parses {@code json}. {@code subject} says in errors what it was meant to be. */
  public static JsonMembers parse(String json, String subject) throws FormatException {
    try {
      return of(JSONObjectUtils.parse(json), subject);
    } catch (ParseException e) {
      throw new FormatException("malformed " + subject + ": it is not a JSON object");
    }
  }

  /**
   * Wraps a value that has been parsed as Nimbus does it: into maps, lists, and longs for whole
   * numbers.
   */
  public static JsonMembers of(@Nullable Object value, String subject) throws FormatException {
    if (value instanceof Map<?, ?> map) {
      return new JsonMembers(map, subject);
    }
    throw new FormatException("malformed " + subject + ": it is not a JSON object");
  }

  /** Parses an object whose member {@code version} must be this one. */
  public static JsonMembers parse(String json, String subject, int version) throws FormatException {
    return parse(json, subject).ofVersion(version);
  }

  /** Returns this object if its member {@code version} is this one. */
  public JsonMembers ofVersion(int version) throws FormatException {
    if (number("version") != version) {
      throw invalid("version");
    }
    return this;
  }

  /** Writes an object for {@link #parse(String, String, int)}. */
  public static String write(int version, Map<String, ?> members) {
    Map<String, Object> all = new HashMap<>(members);
    all.put("version", version);
    return JSONObjectUtils.toJSONString(all);
  }

  public boolean has(String name) {
    return members.get(name) != null;
  }

  public String text(String name) throws FormatException {
    return as(String.class, members.get(name), name);
  }

  public Optional<String> optionalText(String name) throws FormatException {
    return has(name) ? Optional.of(text(name)) : Optional.empty();
  }

  public long number(String name) throws FormatException {
    return as(Long.class, members.get(name), name);
  }

  public boolean flag(String name) throws FormatException {
    return as(Boolean.class, members.get(name), name);
  }

  public JsonMembers object(String name) throws FormatException {
    return new JsonMembers(as(Map.class, members.get(name), name), subject);
  }

  public List<?> array(String name) throws FormatException {
    return as(List.class, members.get(name), name);
  }

  public List<String> texts(String name) throws FormatException {
    List<String> texts = new ArrayList<>();
    for (Object element : array(name)) {
      texts.add(as(String.class, element, name));
    }
    return texts;
  }

  public <T> List<T> objects(String name, Reader<T> reader) throws FormatException {
    List<T> values = new ArrayList<>();
    for (Object element : array(name)) {
      values.add(reader.read(new JsonMembers(as(Map.class, element, name), subject)));
    }
    return values;
  }

  /** Returns the error for a member whose value is of the right type and still wrong. */
  public FormatException invalid(String name) {
    return new FormatException("malformed " + subject + ": " + name + " is missing or not valid");
  }

  private <T> T as(Class<T> type, @Nullable Object value, String name) throws FormatException {
    if (value == null || !type.isInstance(value)) {
      throw invalid(name);
    }
    return type.cast(value);
  }
}
