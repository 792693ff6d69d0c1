package dev.propolis.protocol.internal.stream;

import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.util.List;
import java.util.Map;

/**
 * What the authorization server tells a client of the queries that concern it.
 *
 * @param streams those of which it is a source
 * @param outputs those to which it may subscribe
 */
public record ClientQueries(List<Input> streams, List<Output> outputs) {
  /** The member of a token's answer, which is absent if there are none. */
  public static final String MEMBER = "propolis_queries";

  public static final String PATH = "/source/queries";
  public static final ClientQueries NONE = new ClientQueries(List.of(), List.of());

  /**
   * A stream of one query, with times in milliseconds.
   *
   * @param query its manifest's hash
   * @param size of a window, or 0 if the query has none
   * @param period each window ends at {@code size} plus a multiple of this. Without windows, an
   *     idle source sends a heartbeat this often
   * @param hasTimeColumn false if events are timed by their messages
   */
  public record Input(
      String query,
      TopicFilter filter,
      long size,
      long period,
      long lateness,
      boolean hasTimeColumn) {
    private static Input read(JsonMembers json) throws FormatException {
      return new Input(
          json.text("query"),
          TopicFilter.of(json.text("filter")),
          time(json, "size", 0),
          time(json, "period", 1),
          time(json, "lateness", 0),
          json.flag("time_column"));
    }

    private static long time(JsonMembers json, String name, long least) throws FormatException {
      long millis = json.number(name);
      if (millis < least || millis > BatchWriter.END) {
        throw json.invalid(name);
      }
      return millis;
    }

    private Map<String, Object> toJson() {
      return Map.of(
          "query",
          query,
          "filter",
          filter.toString(),
          "size",
          size,
          "period",
          period,
          "lateness",
          lateness,
          "time_column",
          hasTimeColumn);
    }
  }

  /** Where the query of this name and manifest hash publishes. */
  public record Output(String query, String name, String topic) {}

  public static ClientQueries read(JsonMembers json) throws FormatException {
    return new ClientQueries(
        json.objects("streams", Input::read),
        json.objects(
            "outputs",
            each -> new Output(each.text("query"), each.text("name"), each.text("topic"))));
  }

  public Map<String, Object> toJson() {
    return Map.of(
        "streams",
        streams.stream().map(Input::toJson).toList(),
        "outputs",
        outputs.stream()
            .map(each -> Map.of("query", each.query, "name", each.name, "topic", each.topic))
            .toList());
  }
}
