package dev.propolis.protocol.internal.ace;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.util.JSONArrayUtils;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.text.ParseException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A scope as text: {@code [[filter, [permission, ...]], ...]} in base64url (RFC 9431 section 2.3).
 */
public final class Scope {
  private Scope() {}

  public static String encode(List<Rule> rules) {
    Map<String, Set<Action>> byFilter = new LinkedHashMap<>();
    for (Rule rule : rules) {
      byFilter
          .computeIfAbsent(rule.filter().toString(), filter -> EnumSet.noneOf(Action.class))
          .add(rule.action());
    }
    List<Object> entries = new ArrayList<>();
    byFilter.forEach(
        (filter, actions) ->
            entries.add(List.of(filter, actions.stream().map(Action::label).toList())));
    return Base64Url.encode(JSONArrayUtils.toJSONString(entries).getBytes(UTF_8));
  }

  public static List<Rule> parse(String scope) throws FormatException {
    List<Rule> rules = new ArrayList<>();
    for (Object entry : parseJson(Base64Url.decode(scope, "scope"))) {
      if (!(entry instanceof List<?> pair
          && pair.size() == 2
          && pair.get(0) instanceof String text
          && pair.get(1) instanceof List<?> permissions
          && !permissions.isEmpty())) {
        throw new FormatException("malformed scope: an entry is not [filter, [permission, ...]]");
      }
      TopicFilter filter = TopicFilter.of(text);
      for (Object permission : permissions) {
        Action action =
            Action.ofLabel(permission instanceof String label ? label : "")
                .orElseThrow(
                    () ->
                        new FormatException(
                            "malformed scope: a permission is neither pub nor sub"));
        rules.add(new Rule(action, filter));
      }
    }
    return rules;
  }

  private static List<Object> parseJson(byte[] utf8) throws FormatException {
    try {
      List<Object> entries =
          JSONArrayUtils.parse(UTF_8.newDecoder().decode(ByteBuffer.wrap(utf8)).toString());
      if (entries != null) {
        return entries;
      }
    } catch (ParseException | CharacterCodingException e) {
      // Reported below, without the parser's quotation of the input.
    }
    throw new FormatException("malformed scope: it is not a JSON array");
  }
}
