package dev.propolis.protocol.internal.feed;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.policy.PolicyJson;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A page of the feed as JSON. Times are milliseconds since the epoch. */
public final class FeedJson {
  private static final int VERSION = 1;

  private FeedJson() {}

  public static String write(FeedPage page) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("version", VERSION);
    json.put("revision", page.revision());
    json.put("more", page.more());
    json.put("clients", page.clients().stream().map(FeedJson::writeStanding).toList());
    json.put(
        "tokens",
        page.tokens().stream()
            .map(token -> Map.of("jti", token.id(), "until", token.expiresAt().toEpochMilli()))
            .toList());
    page.topics()
        .ifPresent(
            topics ->
                json.put(
                    "topics",
                    Map.of(
                        "protect", PolicyJson.write(topics.protections()),
                        "keep_retained",
                            topics.keepRetained().stream().map(TopicFilter::toString).toList())));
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
        json.objects("clients", FeedJson::readStanding),
        json.objects("tokens", token -> new RevokedToken(token.text("jti"), readUntil(token))),
        json.has("topics") ? Optional.of(readTopics(json.object("topics"))) : Optional.empty());
  }

  private static Map<String, Object> writeStanding(Standing standing) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("client", standing.client());
    json.put("revision", standing.revision());
    json.put("revoked", standing.revoked());
    json.put("tokens_from", standing.tokensFrom());
    json.put("allow", standing.allowed().stream().map(FeedJson::writeRight).toList());
    json.put("deny", standing.denied().stream().map(PolicyJson::write).toList());
    return json;
  }

  private static Map<String, Object> writeRight(Standing.Right right) {
    Map<String, Object> json = PolicyJson.write(right.rule());
    right.until().ifPresent(time -> json.put("until", time.toEpochMilli()));
    return json;
  }

  private static Standing readStanding(JsonMembers json) throws FormatException {
    return new Standing(
        Names.check(json.text("client")),
        json.number("revision"),
        json.flag("revoked"),
        json.number("tokens_from"),
        json.objects(
            "allow",
            right ->
                new Standing.Right(
                    PolicyJson.readRule(right),
                    right.has("until") ? Optional.of(readUntil(right)) : Optional.empty())),
        json.objects("deny", PolicyJson::readRule));
  }

  private static TopicSettings readTopics(JsonMembers json) throws FormatException {
    List<TopicFilter> keepRetained = new ArrayList<>();
    for (String filter : json.texts("keep_retained")) {
      keepRetained.add(TopicFilter.of(filter));
    }
    return new TopicSettings(PolicyJson.readProtections(json.array("protect")), keepRetained);
  }

  private static Instant readUntil(JsonMembers json) throws FormatException {
    return Instant.ofEpochMilli(json.number("until"));
  }
}
