package dev.propolis.as.internal.http;

import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.Printable;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The members of a request, read without coercion. One that is null counts as absent. */
public final class Members {
  private final ObjectNode object;

  Members(ObjectNode object) {
    this.object = object;
  }

  public static Members none() {
    return new Members(Json.object());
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

  /** Returns the member {@code name} if it is the name of a principal or an audience. */
  public String validName(String name) {
    try {
      return Names.check(text(name));
    } catch (FormatException e) {
      throw Refusal.invalidRequest("The " + name + " is not valid: " + e.getMessage() + ".");
    }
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

  public boolean requiredFlag(String name) {
    if (!has(name)) {
      throw missing(name);
    }
    return flag(name);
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

  /** Returns the members as JSON text, for another parser. */
  public String toJson() {
    return object.toString();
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
