package dev.propolis.protocol.internal.e2e;

import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * What the authorization server says that an offer's owner may read now. It takes the place of the
 * offer's grant, for the publisher that asked. It is not signed, so it is of no use to anyone else.
 *
 * @param allowed those of the offer's filters that still hold; none if the offer has ended
 */
public record OfferRenewal(Instant until, List<TopicFilter> allowed, List<TopicFilter> denied) {
  /** The authorization server's route. */
  public static final String PATH = "/offers";

  /** A request has at most this many offers. */
  public static final int MAX_PER_REQUEST = 100;

  public static final OfferRenewal REFUSED = new OfferRenewal(Instant.EPOCH, List.of(), List.of());

  public OfferRenewal {
    allowed = List.copyOf(allowed);
    denied = List.copyOf(denied);
  }

  public static OfferRenewal read(JsonMembers json) throws FormatException {
    return new OfferRenewal(
        Instant.ofEpochMilli(json.number("until")), filters(json, "allow"), filters(json, "deny"));
  }

  public Map<String, Object> toJson() {
    return Map.of("until", until.toEpochMilli(), "allow", texts(allowed), "deny", texts(denied));
  }

  public boolean allows(String topic) {
    return allowed.stream().anyMatch(filter -> filter.matches(topic))
        && denied.stream().noneMatch(filter -> filter.matches(topic));
  }

  private static List<String> texts(List<TopicFilter> filters) {
    return filters.stream().map(TopicFilter::toString).toList();
  }

  private static List<TopicFilter> filters(JsonMembers json, String name) throws FormatException {
    List<TopicFilter> filters = new ArrayList<>();
    for (String text : json.texts(name)) {
      filters.add(TopicFilter.of(text));
    }
    return filters;
  }
}
