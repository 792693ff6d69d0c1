package dev.propolis.protocol.internal.feed;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.policy.PolicyJson;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A page of the feed as JSON. Times are milliseconds since the epoch. */
public final class FeedJson {
  private static final int VERSION = 1;
  private static final String END_RETAINED = "end_retained";

  private FeedJson() {}

  public static String write(FeedPage page) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("version", VERSION);
    json.put("revision", page.revision());
    json.put("more", page.more());
    json.put("clients", page.clients().stream().map(FeedJson::writeAuthorization).toList());
    json.put("tokens", page.tokens().stream().map(FeedJson::writeToken).toList());
    page.topics().ifPresent(topics -> json.put("topics", writeTopics(topics)));
    return JSONObjectUtils.toJSONString(json);
  }

  public static FeedPage parse(String text) throws FormatException {
    JsonMembers json = JsonMembers.parse(text, "feed");
    if (json.number("version") != VERSION) {
      throw new FormatException("the feed is of an unknown version");
    }
    return new FeedPage(
        json.number("revision"),
        json.flag("more"),
        json.objects("clients", FeedJson::readAuthorization),
        json.objects("tokens", FeedJson::readToken),
        json.has("topics") ? Optional.of(readTopics(json.object("topics"))) : Optional.empty());
  }

  /**
   * Whether a broker's stored page comes from a release that ended every retained message with its
   * token, unless {@code keep_retained} matched.
   */
  public static boolean predatesLastingRetention(String stored) throws FormatException {
    JsonMembers json = JsonMembers.parse(stored, "feed");
    return json.has("topics") && !json.object("topics").has(END_RETAINED);
  }

  private static Map<String, Object> writeToken(RevokedToken token) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("jti", token.id());
    json.put("until", token.expiresAt().toEpochMilli());
    token
        .issue()
        .ifPresent(
            issue -> {
              json.put("client", issue.client());
              json.put("issued", issue.revision());
            });
    return json;
  }

  private static Map<String, Object> writeTopics(TopicSettings topics) {
    return Map.of(
        "protect",
        PolicyJson.write(topics.protections()),
        "keep_retained",
        PolicyJson.writeFilters(topics.keepRetained()),
        END_RETAINED,
        PolicyJson.writeFilters(topics.endRetained()));
  }

  private static Map<String, Object> writeAuthorization(ClientAuthorization authorization) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("client", authorization.client());
    json.put("revision", authorization.revision());
    json.put("revoked", authorization.revoked());
    if (authorization.retired()) {
      json.put("retired", true);
    }
    json.put("tokens_from", authorization.tokensFrom());
    if (authorization.retainedFrom() < authorization.tokensFrom()) {
      json.put("retained_from", authorization.retainedFrom());
    }
    json.put("allow", authorization.allowed().stream().map(FeedJson::writeRight).toList());
    json.put("deny", authorization.denied().stream().map(PolicyJson::write).toList());
    return json;
  }

  private static Map<String, Object> writeRight(ClientAuthorization.Right right) {
    Map<String, Object> json = PolicyJson.write(right.rule());
    right.until().ifPresent(time -> json.put("until", time.toEpochMilli()));
    return json;
  }

  private static ClientAuthorization readAuthorization(JsonMembers json) throws FormatException {
    return new ClientAuthorization(
        Names.check(json.text("client")),
        json.number("revision"),
        json.flag("revoked"),
        json.has("retired") && json.flag("retired"),
        json.number("tokens_from"),
        json.number(json.has("retained_from") ? "retained_from" : "tokens_from"),
        json.objects(
            "allow",
            right ->
                new ClientAuthorization.Right(
                    PolicyJson.readRule(right),
                    right.has("until") ? Optional.of(readUntil(right)) : Optional.empty())),
        json.objects("deny", PolicyJson::readRule));
  }

  private static RevokedToken readToken(JsonMembers json) throws FormatException {
    return new RevokedToken(
        json.text("jti"),
        readUntil(json),
        json.has("client")
            ? Optional.of(new RevokedToken.Issue(json.text("client"), json.number("issued")))
            : Optional.empty());
  }

  private static TopicSettings readTopics(JsonMembers json) throws FormatException {
    return new TopicSettings(
        PolicyJson.readProtections(json.array("protect")),
        PolicyJson.readFilters(json, "keep_retained"),
        json.has(END_RETAINED) ? PolicyJson.readFilters(json, END_RETAINED) : List.of());
  }

  private static Instant readUntil(JsonMembers json) throws FormatException {
    return Instant.ofEpochMilli(json.number("until"));
  }
}
