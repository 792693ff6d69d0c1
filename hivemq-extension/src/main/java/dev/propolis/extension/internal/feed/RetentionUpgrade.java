package dev.propolis.extension.internal.feed;

import dev.propolis.protocol.internal.policy.PolicyJson;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.util.List;
import java.util.Map;

/**
 * When this broker stopped ending every retained message with its token. A message that had ended
 * by then may still be on the disk, and must not come back.
 *
 * @param kept the filters under which messages outlived their token at that time
 */
record RetentionUpgrade(long atMillis, List<TopicFilter> kept) {
  /** Without a record, each older message ends with its token. */
  static final RetentionUpgrade UNKNOWN = new RetentionUpgrade(Long.MAX_VALUE, List.of());

  private static final int VERSION = 1;

  boolean hadEnded(String topic, long tokenExpiryMillis) {
    return tokenExpiryMillis <= atMillis
        && kept.stream().noneMatch(filter -> filter.matches(topic));
  }

  String write() {
    return JsonMembers.write(
        VERSION, Map.of("at", atMillis, "kept", PolicyJson.writeFilters(kept)));
  }

  static RetentionUpgrade parse(String text) throws FormatException {
    JsonMembers json = JsonMembers.parse(text, "record of the upgrade", VERSION);
    return new RetentionUpgrade(json.number("at"), PolicyJson.readFilters(json, "kept"));
  }
}
