package dev.propolis.as.internal.policy;

import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A rule's topic filter as it is written, in which a placeholder can fill a whole level. */
public record FilterTemplate(String text) {
  private static final String CLIENT_ID = "${{clientid}}";
  private static final Pattern ATTRIBUTE =
      Pattern.compile("\\$\\{\\{attr\\.(" + Attributes.NAME_SYNTAX + ")}}");

  public static FilterTemplate fromRequest(String text) {
    Filters.checked(text);
    FilterTemplate template = new FilterTemplate(text);
    for (String level : template.levels()) {
      if (resemblesPlaceholder(level) && !level.equals(CLIENT_ID) && attributeIn(level).isEmpty()) {
        throw Filters.refuse(
            text, "a placeholder is ${{clientid}} or ${{attr.NAME}}, and fills a whole level");
      }
    }
    return template;
  }

  /** Catches near misses too: taken literally, they would make a deny rule that denies nothing. */
  static boolean resemblesPlaceholder(String text) {
    return text.contains("${") || text.contains("{{") || text.contains("}}");
  }

  List<String> missingFrom(Map<String, String> attributes) {
    return levels().stream()
        .flatMap(level -> attributeIn(level).stream())
        .filter(name -> !attributes.containsKey(name))
        .toList();
  }

  /** Returns the filter for one client. A missing attribute stands for every possible value. */
  TopicFilter fill(String client, Map<String, String> attributes) {
    return fillLevels(Names.inTopic(client), attributes);
  }

  private TopicFilter fillLevels(String client, Map<String, String> attributes) {
    return Filters.fromStored(
        levels().stream()
            .map(level -> level.equals(CLIENT_ID) ? client : fillAttribute(level, attributes))
            .collect(Collectors.joining("/")));
  }

  /** Returns the filter that covers this for every client, whatever its name and attributes. */
  public TopicFilter widest() {
    return fillLevels("+", Map.of());
  }

  private static String fillAttribute(String level, Map<String, String> attributes) {
    return attributeIn(level).map(name -> attributes.getOrDefault(name, "+")).orElse(level);
  }

  private static Optional<String> attributeIn(String level) {
    Matcher matcher = ATTRIBUTE.matcher(level);
    return matcher.matches() ? Optional.of(matcher.group(1)) : Optional.empty();
  }

  private List<String> levels() {
    return List.of(text.split("/", -1));
  }
}
