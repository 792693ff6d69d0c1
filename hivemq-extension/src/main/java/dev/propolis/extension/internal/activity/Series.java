package dev.propolis.extension.internal.activity;

import dev.propolis.protocol.internal.activity.ActivityReport;
import dev.propolis.protocol.internal.activity.ReportedCertificate;
import dev.propolis.protocol.internal.activity.ReportedConnection;
import dev.propolis.protocol.internal.activity.ReportedRefusal;
import dev.propolis.protocol.internal.crypto.Entropy;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A series of reports, and what the AS has from it. */
final class Series {
  private final long run = ByteBuffer.wrap(Entropy.bytes(Long.BYTES)).getLong();

  /** By id. Empty where a report has had no answer, so that the AS may have anything. */
  private final Map<Long, Optional<ReportedConnection>> told = new HashMap<>();

  private long sequence;

  /** Returns a report with as much as fits of what the AS lacks. */
  ActivityReport next(
      Survey survey, List<ReportedRefusal> refusals, List<ReportedCertificate> certificates) {
    Stream<ReportedConnection> untold =
        survey.connections().stream()
            .filter(each -> !Optional.of(each).equals(told.get(each.id())));
    List<ReportedConnection> changed = new ArrayList<>();
    int room = ActivityReport.ROOM_FOR_CONNECTIONS;
    for (ReportedConnection connection : FairOrder.of(untold, ReportedConnection::client)) {
      room -= connection.size();
      if (room < 0 || changed.size() == ActivityReport.MAX_CONNECTIONS) {
        break;
      }
      changed.add(connection);
    }
    Set<Long> open =
        survey.connections().stream().map(ReportedConnection::id).collect(Collectors.toSet());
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
