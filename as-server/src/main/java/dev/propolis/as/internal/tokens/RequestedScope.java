package dev.propolis.as.internal.tokens;

import dev.propolis.protocol.internal.ace.Scope;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.FormatException;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads a request's scope: RFC 9431's form, or the permission strings of the profile's drafts, as
 * in {@code publish_a subscribe_b/#}. No JSON array in base64url starts as those do.
 */
final class RequestedScope {
  private static final String PUBLISH = "publish_";
  private static final String SUBSCRIBE = "subscribe_";

  // Each rule is evaluated while other requests wait.
  private static final int MAX_RULES = 2000;

  private RequestedScope() {}

  static List<Rule> parse(String scope) throws FormatException {
    List<Rule> rules =
        scope.startsWith(PUBLISH) || scope.startsWith(SUBSCRIBE)
            ? parsePermissions(scope)
            : Scope.parse(scope);
    if (rules.size() > MAX_RULES) {
      throw new FormatException("it asks for more than " + MAX_RULES + " rights");
    }
    return rules;
  }

  private static List<Rule> parsePermissions(String scope) throws FormatException {
    List<Rule> rules = new ArrayList<>();
    for (String permission : scope.split(" ", -1)) {
      rules.add(parsePermission(permission));
    }
    return rules;
  }

  private static Rule parsePermission(String permission) throws FormatException {
    if (permission.startsWith(PUBLISH)) {
      return new Rule(Action.PUBLISH, TopicFilter.of(permission.substring(PUBLISH.length())));
    }
    if (permission.startsWith(SUBSCRIBE)) {
      return new Rule(Action.SUBSCRIBE, TopicFilter.of(permission.substring(SUBSCRIBE.length())));
    }
    throw new FormatException("each word must be publish_FILTER or subscribe_FILTER");
  }
}
