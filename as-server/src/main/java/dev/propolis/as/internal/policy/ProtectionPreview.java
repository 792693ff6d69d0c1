package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.Effect;
import dev.propolis.adminapi.internal.TopicApi.Loss;
import dev.propolis.adminapi.internal.TopicApi.LossReason;
import dev.propolis.adminapi.internal.TopicApi.ProtectionChange;
import dev.propolis.adminapi.internal.TopicApi.ProtectionDryRun;
import dev.propolis.as.internal.store.Batches;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.grant.TeeKind;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/** Tells who would be shut out by a protection, and changes nothing. */
@Service
public class ProtectionPreview {

  private final Protections protections;
  private final HeldRuleStore records;
  private final JdbcClient jdbc;
  private final Ledger ledger;
  private final Clock clock;

  ProtectionPreview(
      Protections protections, HeldRuleStore records, JdbcClient jdbc, Ledger ledger, Clock clock) {
    this.protections = protections;
    this.records = records;
    this.jdbc = jdbc;
    this.ledger = ledger;
    this.clock = clock;
  }

  /** Refuses what the real change would refuse, and otherwise lists the clients by name. */
  public ProtectionDryRun of(TopicFilter filter, ProtectionLevel level, boolean unsigned) {
    ProtectionChange change = ledger.rehearse(() -> protections.set(filter, level, unsigned));
    // The losses are only advice, so token requests need not wait for them.
    return new ProtectionDryRun(
        change.protection(), true, losses(filter, level), change.warnings());
  }

  List<Loss> losses(TopicFilter filter, ProtectionLevel level) {
    if (level == ProtectionLevel.PLAIN) {
      return List.of();
    }
    Instant now = clock.instant();
    List<Loss> losses = new ArrayList<>();
    for (List<Loss> batch : Batches.of(unableToUse(level))) {
      Map<String, List<HeldRule>> held = records.ofEach(batch.stream().map(Loss::name).toList());
      batch.stream()
          .filter(
              loss ->
                  reaches(HeldRule.liveAt(now, held.getOrDefault(loss.name(), List.of())), filter))
          .forEach(losses::add);
    }
    return losses;
  }

  private List<Loss> unableToUse(ProtectionLevel level) {
    List<Loss> losses = new ArrayList<>();
    jdbc.sql(
            """
            SELECT name, last_had_grant, last_sealing, back_end
            FROM client LEFT JOIN relay ON relay.audience = last_audience
            WHERE revoked_at IS NULL ORDER BY name
            """)
        .query(
            row -> {
              String name = row.getString("name");
              obstacle(row, level).ifPresent(reason -> losses.add(new Loss(name, reason)));
            });
    return losses;
  }

  private static Optional<LossReason> obstacle(ResultSet client, ProtectionLevel level)
      throws SQLException {
    if (client.getObject("last_had_grant") == null) {
      return Optional.of(LossReason.NO_TOKEN_YET);
    }
    if (!client.getBoolean("last_had_grant")) {
      return Optional.of(LossReason.NO_GRANT);
    }
    if (level != ProtectionLevel.SEALED) {
      return Optional.empty();
    }
    String backEnd = client.getString("back_end");
    if (backEnd == null) {
      return Optional.of(LossReason.NO_RELAY);
    }
    boolean development = TeeKind.ofLabel(backEnd).orElseThrow().isDevelopment();
    String sealing = client.getString("last_sealing");
    if (sealing == null) {
      return development ? Optional.of(LossReason.MAYBE_DEVELOPMENT_TEE) : Optional.empty();
    }
    return switch (AcceptedTees.valueOf(sealing)) {
      case ANY -> Optional.empty();
      case PRODUCTION -> development ? Optional.of(LossReason.DEVELOPMENT_TEE) : Optional.empty();
      case NONE -> Optional.of(LossReason.OLD_MQTT);
    };
  }

  private static boolean reaches(List<HeldRule> held, TopicFilter filter) {
    List<HeldRule> denies = HeldRule.only(Effect.DENY, held);
    return HeldRule.only(Effect.ALLOW, held).stream()
        .filter(allow -> allow.filter().overlaps(filter))
        .anyMatch(
            allow ->
                denies.stream()
                    .noneMatch(
                        deny ->
                            deny.covers(allow.action(), filter)
                                || deny.covers(allow.action(), allow.filter())));
  }
}
