package dev.propolis.protocol.internal.activity;

import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * A connection, as its broker describes it.
 *
 * @param id the broker's number for it, which no other connection of the run has
 * @param client empty if it has no token
 * @param subscriptions the first of its filters
 * @param queued how many messages wait for it or for its acknowledgement
 */
public record ReportedConnection(
    long id,
    String client,
    String clientId,
    String address,
    Instant since,
    String proof,
    List<String> subscriptions,
    int subscriptionCount,
    int queued) {
  public static final int MAX_SUBSCRIPTIONS = 16;

  public ReportedConnection {
    clientId = ReportedText.of(clientId);
    address = ReportedText.of(address);
    subscriptions = subscriptions.stream().limit(MAX_SUBSCRIPTIONS).map(ReportedText::of).toList();
  }

  /** Returns the bytes that it takes in a report. */
  public int size() {
    return ReportedText.sizeOf(toJson());
  }

  Map<String, Object> toJson() {
    return Map.of(
        "id",
        id,
        "client",
        client,
        "client_id",
        clientId,
        "address",
        address,
        "since",
        since.toEpochMilli(),
        "proof",
        proof,
        "subscriptions",
        subscriptions,
        "subscription_count",
        subscriptionCount,
        "queued",
        queued);
  }

  static ReportedConnection read(JsonMembers json) throws FormatException {
    ReportedText.requireAtMost(json, "subscriptions", MAX_SUBSCRIPTIONS);
    return new ReportedConnection(
        ReportedText.number(json, "id", Long.MAX_VALUE),
        ReportedText.client(json),
        json.text("client_id"),
        json.text("address"),
        ReportedText.time(json, "since"),
        ReportedText.label(json, "proof"),
        json.texts("subscriptions"),
        ReportedText.count(json, "subscription_count"),
        ReportedText.count(json, "queued"));
  }
}
