package dev.propolis.protocol.internal.activity;

import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * A refusal, and how often it has happened since the last report. A text that does not apply is
 * empty.
 *
 * @param event what was refused, such as {@code publish_refused}
 * @param reason a label for programs
 * @param cause a sentence for people
 * @param at the time of the latest
 */
public record ReportedRefusal(
    String event,
    String client,
    String clientId,
    String topic,
    String reason,
    String cause,
    int count,
    Instant at) {
  /** Where a client reports what its own grant has refused. */
  public static final String CLIENT_PATH = "/refusals";

  public static final int MAX_PER_CLIENT_REPORT = 10;

  public ReportedRefusal {
    clientId = ReportedText.of(clientId);
    topic = ReportedText.of(topic);
    cause = ReportedText.of(cause);
  }

  /** Returns the members of a client's report. */
  public static Map<String, Object> toClientReport(List<ReportedRefusal> refusals) {
    return Map.of(
        "version",
        ActivityReport.VERSION,
        "refusals",
        refusals.stream().map(ReportedRefusal::toJson).toList());
  }

  public static List<ReportedRefusal> readClientReport(JsonMembers report) throws FormatException {
    return ReportedText.objects(
        report.ofVersion(ActivityReport.VERSION),
        "refusals",
        MAX_PER_CLIENT_REPORT,
        ReportedRefusal::read);
  }

  int size() {
    return ReportedText.sizeOf(toJson());
  }

  Map<String, Object> toJson() {
    return Map.of(
        "event",
        event,
        "client",
        client,
        "client_id",
        clientId,
        "topic",
        topic,
        "reason",
        reason,
        "cause",
        cause,
        "count",
        count,
        "at",
        at.toEpochMilli());
  }

  static ReportedRefusal read(JsonMembers json) throws FormatException {
    return new ReportedRefusal(
        ReportedText.label(json, "event"),
        ReportedText.client(json),
        json.text("client_id"),
        json.text("topic"),
        ReportedText.label(json, "reason"),
        json.text("cause"),
        ReportedText.count(json, "count"),
        ReportedText.time(json, "at"));
  }
}
