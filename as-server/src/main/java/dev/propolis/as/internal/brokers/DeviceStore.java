package dev.propolis.as.internal.brokers;

import dev.propolis.as.internal.store.Columns;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.TeeKind;
import dev.propolis.protocol.internal.wire.Bytes;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The tables of pinned devices and of reports. Writes belong inside {@link Ledger#commit}. */
@Repository
public class DeviceStore {
  private final JdbcClient jdbc;

  DeviceStore(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  public Optional<PinnedDevice> pinned(String audience) {
    return jdbc.sql("SELECT * FROM tee_device WHERE audience = ?")
        .param(audience)
        .query(
            (row, index) ->
                new PinnedDevice(
                    Bytes.copyOf(row.getBytes("device_key")),
                    kindIn(row),
                    row.getInt("relay_version"),
                    row.getInt("stream_version")))
        .optional();
  }

  public Optional<TeeReport> report(String audience) {
    return jdbc.sql("SELECT * FROM tee_report WHERE audience = ?")
        .param(audience)
        .query((row, index) -> readReport(row))
        .optional();
  }

  public void dropReports() {
    jdbc.sql("DELETE FROM tee_report").update();
  }

  /** Returns how many reports the broker has made. */
  public long turn(String audience) {
    return jdbc.sql("SELECT turn FROM tee_report WHERE audience = ?")
        .param(audience)
        .query(Long.class)
        .optional()
        .orElse(0L);
  }

  void pin(String audience, PinnedDevice device) {
    unpin(audience);
    jdbc.sql(
            "INSERT INTO tee_device (audience, device_key, back_end, relay_version, stream_version) VALUES (?, ?, ?, ?, ?)")
        .params(
            audience,
            device.key().toByteArray(),
            device.kind().label(),
            device.relayVersion(),
            device.streamVersion())
        .update();
  }

  void unpin(String audience) {
    jdbc.sql("DELETE FROM tee_device WHERE audience = ?").param(audience).update();
  }

  void setReport(String audience, TeeReport report) {
    long next = turn(audience) + 1;
    jdbc.sql("DELETE FROM tee_report WHERE audience = ?").param(audience).update();
    jdbc.sql(
            "INSERT INTO tee_report (audience, turn, device_key, back_end, relay_key, relay_version, stream_version, stream_key) VALUES (?, ?, ?, ?, ?, ?, ?, ?)")
        .params(
            audience,
            next,
            report.deviceKey().toByteArray(),
            report.kind().label(),
            report.relayKey().toByteArray(),
            report.relayVersion(),
            report.streamVersion())
        .param(report.streamKey().map(VerifyingKey::toByteArray).orElse(null))
        .update();
  }

  private static TeeReport readReport(ResultSet row) throws SQLException {

    return new TeeReport(
        Bytes.copyOf(row.getBytes("device_key")),
        kindIn(row),
        Bytes.copyOf(row.getBytes("relay_key")),
        row.getInt("relay_version"),
        Columns.parsed(row, "stream_key", VerifyingKey::of),
        row.getInt("stream_version"));
  }

  private static TeeKind kindIn(ResultSet row) throws SQLException {
    return TeeKind.ofLabel(row.getString("back_end")).orElseThrow();
  }
}
