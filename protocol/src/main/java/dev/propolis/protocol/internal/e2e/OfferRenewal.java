package dev.propolis.protocol.internal.e2e;

import dev.propolis.protocol.internal.policy.PolicyJson;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What the authorization server says that an offer's owner may read now. It takes the place of the
 * offer's grant, for the publisher that asked. It is not signed, so it is of no use to anyone else.
 *
 * @param allowed those of the offer's filters that still hold; none if the offer has ended
 * @param successor a later offer of the same session, which the publisher must still verify
 */
public record OfferRenewal(
    Instant until, List<TopicFilter> allowed, List<TopicFilter> denied, Optional<Offer> successor) {
  /** The authorization server's route. */
  public static final String PATH = "/offers";

  /** A request has at most this many offers. */
  public static final int MAX_PER_REQUEST = 100;

  public static final OfferRenewal REFUSED = new OfferRenewal(Instant.EPOCH, List.of(), List.of());

  public OfferRenewal {
    allowed = List.copyOf(allowed);
    denied = List.copyOf(denied);
  }

  public OfferRenewal(Instant until, List<TopicFilter> allowed, List<TopicFilter> denied) {
    this(until, allowed, denied, Optional.empty());
  }

  public static OfferRenewal read(JsonMembers json) throws FormatException {
    OfferRenewal renewal =
        new OfferRenewal(
            Instant.ofEpochMilli(json.number("until")),
            PolicyJson.readFilters(json, "allow"),
            PolicyJson.readFilters(json, "deny"));
    return json.has("successor")
        ? renewal.followedBy(Offer.parse(Base64Url.decode(json.text("successor"), "offer")))
        : renewal;
  }

  public OfferRenewal followedBy(Offer later) {
    return new OfferRenewal(until, allowed, denied, Optional.of(later));
  }

  public Map<String, Object> toJson() {
    Map<String, Object> json =
        new TreeMap<>(
            Map.of(
                "until",
                until.toEpochMilli(),
                "allow",
                PolicyJson.writeFilters(allowed),
                "deny",
                PolicyJson.writeFilters(denied)));
    successor.ifPresent(later -> json.put("successor", Base64Url.encode(later.toByteArray())));
    return json;
  }

  public boolean allows(String topic) {
    return allowed.stream().anyMatch(filter -> filter.matches(topic))
        && denied.stream().noneMatch(filter -> filter.matches(topic));
  }
}
