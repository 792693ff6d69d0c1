package dev.propolis.extension.internal.activity;

import dev.propolis.protocol.internal.activity.ActivityReport;
import dev.propolis.protocol.internal.activity.ReportedCertificate;
import dev.propolis.protocol.internal.activity.ReportedConnection;
import dev.propolis.protocol.internal.activity.ReportedRefusal;
import dev.propolis.protocol.internal.crypto.Entropy;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A series of reports, and what the AS has from it. */
final class Series {
  private final long run = ByteBuffer.wrap(Entropy.bytes(Long.BYTES)).getLong();

  /** By id. Empty where a report has had no answer, so that the AS may have anything. */
  private final Map<Long, Optional<ReportedConnection>> told = new HashMap<>();

  private long sequence;

  /** Returns a report with as much as fits of what the AS lacks. */
  ActivityReport next(
      Survey survey, List<ReportedRefusal> refusals, List<ReportedCertificate> certificates) {
    Set<Long> open = new HashSet<>();
    List<ReportedConnection> changed = new ArrayList<>();
    int room = ActivityReport.ROOM_FOR_CONNECTIONS;
    for (ReportedConnection connection : survey.connections()) {
      open.add(connection.id());
      if (room >= 0
          && changed.size() < ActivityReport.MAX_CONNECTIONS
          && !Optional.of(connection).equals(told.get(connection.id()))) {
        room -= connection.size();
        if (room >= 0) {
          changed.add(connection);
        }
      }
    }
    List<Long> closed =
        told.keySet().stream()
            .filter(id -> !open.contains(id))
            .limit(ActivityReport.MAX_CLOSED)
            .toList();
    return new ActivityReport(
        run, sequence, survey.connected(), changed, closed, refusals, certificates);
  }

  void onSending(ActivityReport report) {
    sequence++;
    report.connections().forEach(connection -> told.put(connection.id(), Optional.empty()));
  }

  void onTaken(ActivityReport report) {
    report.connections().forEach(connection -> told.put(connection.id(), Optional.of(connection)));
    report.closed().forEach(told::remove);
  }
}
