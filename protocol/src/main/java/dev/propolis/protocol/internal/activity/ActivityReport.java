package dev.propolis.protocol.internal.activity;

import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * What has changed at a broker since its last report.
 *
 * @param run a random number for the series of reports that build on each other
 * @param sequence 0 starts the series, from an empty list of connections
 * @param connected how many connections the broker has, listed yet or not
 * @param connections those that are new or have changed
 * @param closed the ids of those that have ended
 * @param certificates all of them, each time
 */
public record ActivityReport(
    long run,
    long sequence,
    int connected,
    List<ReportedConnection> connections,
    List<Long> closed,
    List<ReportedRefusal> refusals,
    List<ReportedCertificate> certificates) {
  public static final String PATH = "/activity";

  /** The answer's flag. If it is true, the server has lost the series and has taken nothing. */
  public static final String START_OVER = "start_over";

  public static final int MAX_CONNECTIONS = 500;
  public static final int MAX_CLOSED = 1000;
  public static final int MAX_REFUSALS = 100;
  public static final int MAX_CERTIFICATES = 8;

  /** With these two, and the most of all else, a report fits the 128 KiB of a request. */
  public static final int ROOM_FOR_CONNECTIONS = 72 * 1024;

  public static final int ROOM_FOR_REFUSALS = 24 * 1024;

  /** The longest pause between a broker's reports. */
  public static final Duration HEARTBEAT = Duration.ofSeconds(5);

  /** After this long without a report, a broker's connections no longer count. */
  public static final Duration LIFETIME = Duration.ofSeconds(20);

  static final int VERSION = 1;

  public String write() {
    return JsonMembers.write(
        VERSION,
        Map.of(
            "run",
            run,
            "sequence",
            sequence,
            "connected",
            connected,
            "connections",
            connections.stream().map(ReportedConnection::toJson).toList(),
            "closed",
            closed,
            "refusals",
            refusals.stream().map(ReportedRefusal::toJson).toList(),
            "certificates",
            certificates.stream().map(ReportedCertificate::toJson).toList()));
  }

  public static ActivityReport read(JsonMembers report) throws FormatException {
    JsonMembers json = report.ofVersion(VERSION);
    return new ActivityReport(
        json.number("run"),
        ReportedText.number(json, "sequence", Long.MAX_VALUE),
        ReportedText.count(json, "connected"),
        ReportedText.objects(json, "connections", MAX_CONNECTIONS, ReportedConnection::read),
        closedIn(json),
        ReportedText.objects(json, "refusals", MAX_REFUSALS, ReportedRefusal::read),
        ReportedText.objects(json, "certificates", MAX_CERTIFICATES, ReportedCertificate::read));
  }

  private static List<Long> closedIn(JsonMembers json) throws FormatException {
    ReportedText.requireAtMost(json, "closed", MAX_CLOSED);
    List<Long> ids = new ArrayList<>();
    for (Object element : json.array("closed")) {
      if (!(element instanceof Long id)) {
        throw json.invalid("closed");
      }
      ids.add(id);
    }
    return ids;
  }
}
