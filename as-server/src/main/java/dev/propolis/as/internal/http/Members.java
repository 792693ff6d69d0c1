package dev.propolis.as.internal.http;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.propolis.adminapi.internal.AdminJson;
import dev.propolis.adminapi.internal.Member.ClientName;
import dev.propolis.adminapi.internal.Member.Name;
import dev.propolis.adminapi.internal.Member.Range;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import dev.propolis.protocol.internal.wire.Printable;
import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The members of a request, read without coercion. One that is null counts as absent. */
public final class Members {
  private record Part(RecordComponent member, String name, ResolvableType type) {}

  private record Shape(Constructor<?> constructor, List<Part> members) {}

  /** One request can have thousands of records of a kind. */
  private static final ClassValue<Shape> SHAPES =
      new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> request) {
          return new Shape(
              BeanUtils.getResolvableConstructor(request),
              Stream.of(request.getRecordComponents())
                  .map(
                      member ->
                          new Part(
                              member,
                              AdminJson.name(member),
                              ResolvableType.forType(member.getGenericType())))
                  .toList());
        }
      };

  private final ObjectNode object;

  public Members(ObjectNode object) {
    this.object = object;
  }

  public static Members none() {
    return new Members(Json.object());
  }

  /**
   * Reads a request of the admin API. Only {@code Optional}s, flags, lists and ints may be absent.
   */
  public <T> T as(Class<T> request) {
    Shape shape = SHAPES.get(request);
    only(shape.members().stream().map(Part::name).toArray(String[]::new));
    return request.cast(
        BeanUtils.instantiateClass(
            shape.constructor(),
            shape.members().stream()
                .map(part -> read(part.member(), part.name(), part.type()))
                .toArray()));
  }

  /** Refuses any other member: a misspelt one must not pass for an absent one. */
  public Members only(String... known) {
    for (String name : object.propertyNames()) {
      if (!List.of(known).contains(name)) {
        throw Refusal.invalidRequest(
            "The member '"
                + Printable.of(name)
                + "' is unknown; this request takes "
                + String.join(", ", known)
                + ".");
      }
    }
    return this;
  }

  public int size() {
    return object.size();
  }

  public boolean has(String name) {
    return object.hasNonNull(name);
  }

  public String text(String name) {
    return optionalText(name).orElseThrow(() -> missing(name));
  }

  public Optional<String> optionalText(String name) {
    return member(name, JsonNode::isString, "a string").map(JsonNode::stringValue);
  }

  private String validName(String name, boolean ofClient) {
    return Refusal.unlessMalformed(
        "The " + name + " is not valid",
        () -> ofClient ? Names.check(text(name)) : Names.checkAscii(text(name)));
  }

  /** Returns an array of strings, which is empty if the member is absent. */
  public List<String> texts(String name) {
    return member(
            name,
            node -> node.isArray() && node.valueStream().allMatch(JsonNode::isString),
            "an array of strings")
        .map(array -> array.valueStream().map(JsonNode::stringValue).toList())
        .orElse(List.of());
  }

  /** Returns a boolean, which is false if the member is absent. */
  public boolean flag(String name) {
    return member(name, JsonNode::isBoolean, "true or false")
        .map(JsonNode::booleanValue)
        .orElse(false);
  }

  public Optional<Integer> optionalNumber(String name, int min, int max) {
    return member(
            name,
            node -> node.isInt() && node.intValue() >= min && node.intValue() <= max,
            "a whole number from " + min + " to " + max)
        .map(JsonNode::intValue);
  }

  public Optional<Members> optionalObject(String name) {
    return member(name, JsonNode::isObject, "an object")
        .map(node -> new Members((ObjectNode) node));
  }

  /** Returns an array of objects, which is empty if the member is absent. */
  public List<Members> objects(String name) {
    return member(
            name,
            node -> node.isArray() && node.valueStream().allMatch(JsonNode::isObject),
            "an array of objects")
        .map(array -> array.valueStream().map(node -> new Members((ObjectNode) node)).toList())
        .orElse(List.of());
  }

  /**
   * Returns the members for a reader in {@code protocol}. {@code subject} says in its errors what
   * they are.
   */
  public JsonMembers forProtocol(String subject) throws FormatException {
    return JsonMembers.of(plain(object), subject);
  }

  private static @Nullable Object plain(JsonNode node) {
    if (node.isObject()) {
      Map<String, @Nullable Object> members = new HashMap<>();
      node.forEachEntry((name, value) -> members.put(name, plain(value)));
      return members;
    } else if (node.isArray()) {
      List<@Nullable Object> elements = new ArrayList<>();
      node.forEach(element -> elements.add(plain(element)));
      return elements;
    }
    return switch (node.getNodeType()) {
      case STRING -> node.stringValue();
      case BOOLEAN -> node.booleanValue();
      case NUMBER -> node.isInt() ? Long.valueOf(node.longValue()) : node.numberValue();
      default -> null;
    };
  }

  /** Returns the members as JSON text, for another parser. */
  public String toJson() {
    return object.toString();
  }

  private Object read(RecordComponent member, String name, ResolvableType generic) {
    Class<?> type = ClassUtils.resolvePrimitiveIfNecessary(generic.toClass());
    if (type == Optional.class) {
      return has(name) ? Optional.of(read(member, name, generic.getGeneric())) : Optional.empty();
    } else if (type == List.class) {
      Class<?> element = generic.getGeneric().toClass();
      if (element.isRecord()
          && !has(name)
          && member.getAccessor().isAnnotationPresent(JsonProperty.class)) {
        throw missing(name);
      }
      return element.isRecord()
          ? objects(name).stream().map(each -> each.as(element)).toList()
          : texts(name);
    } else if (type == Boolean.class) {
      if (!has(name) && member.getAccessor().isAnnotationPresent(JsonProperty.class)) {
        throw missing(name);
      }
      return flag(name);
    } else if (type == Integer.class || type == Long.class) {
      Range range = member.getAnnotation(Range.class);
      Number number = optionalNumber(name, range.min(), range.max()).orElse(0);
      return type == Long.class ? Long.valueOf(number.longValue()) : number;
    } else if (type.isEnum()) {
      return constant(name, type.getEnumConstants());
    }
    boolean ofClient = member.isAnnotationPresent(ClientName.class);
    return ofClient || member.isAnnotationPresent(Name.class)
        ? validName(name, ofClient)
        : text(name);
  }

  private Object constant(String name, Object[] constants) {
    List<String> labels = Stream.of(constants).map(AdminJson::label).toList();
    int index = labels.indexOf(text(name));
    if (index < 0) {
      String choice = String.join(", ", labels).replaceFirst(", (?=[^,]*$)", " or ");
      throw Refusal.invalidRequest("The " + name.replace('_', ' ') + " must be " + choice + ".");
    }
    return constants[index];
  }

  private Optional<JsonNode> member(String name, Predicate<JsonNode> hasType, String type) {
    if (!has(name)) {
      return Optional.empty();
    }
    JsonNode value = object.get(name);
    if (!hasType.test(value)) {
      throw Refusal.invalidRequest("The member '" + name + "' must be " + type + ".");
    }
    return Optional.of(value);
  }

  private static Refusal missing(String name) {
    return Refusal.invalidRequest("The member '" + name + "' is missing.");
  }
}
