package dev.propolis.client.internal.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.internal.ace.Scope;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A scope as people write it. */
public final class ScopeText {
  private static final Pattern PERMISSION = Pattern.compile("(?:publish|subscribe)_(.+)");

  private ScopeText() {}

  /** Checks a scope, and returns it in a form that the authorization server takes. */
  public static String normalize(String scope) throws FormatException {
    String text = scope.strip();
    if (text.startsWith("[")) {
      return Scope.encode(Scope.parse(Base64Url.encode(text.getBytes(UTF_8))));
    }
    // The base64url of a JSON array starts with this letter, and neither permission does.
    if (text.startsWith("W")) {
      return Scope.encode(Scope.parse(text));
    }
    List<String> words = List.of(text.split("\\s+", -1));
    for (String word : words) {
      Matcher permission = PERMISSION.matcher(word);
      if (!permission.matches()) {
        throw new FormatException("each word must be publish_FILTER or subscribe_FILTER");
      }
      TopicFilter.of(permission.group(1));
    }
    return String.join(" ", words);
  }
}
