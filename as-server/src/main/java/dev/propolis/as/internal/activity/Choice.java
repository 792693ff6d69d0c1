package dev.propolis.as.internal.activity;

import java.util.Map;

/** Chooses the rows of one client, of one broker, or both. An empty member chooses all. */
public record Choice(String client, String broker) {
  public static final Choice ALL = new Choice("", "");

  /**
   * Returns a condition with the parameters {@code client} and {@code broker}. Only what is chosen
   * is in it, so that an index serves.
   */
  String sql() {
    return (client.isEmpty() ? "TRUE" : "client_name = :client")
        + (broker.isEmpty() ? "" : " AND audience = :broker");
  }

  Map<String, String> parameters() {
    return Map.of("client", client, "broker", broker);
  }

  boolean takesBroker(String audience) {
    return broker.isEmpty() || broker.equals(audience);
  }
}
