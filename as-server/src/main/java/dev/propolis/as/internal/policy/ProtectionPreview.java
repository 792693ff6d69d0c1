package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.Effect;
import dev.propolis.adminapi.internal.TopicApi.Loss;
import dev.propolis.adminapi.internal.TopicApi.LossReason;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/** Tells who would be shut out by a protection, and changes nothing. */
@Service
public class ProtectionPreview {

  private final Protections protections;
  private final Evaluator evaluator;
  private final JdbcClient jdbc;
  private final Ledger ledger;
  private final Clock clock;

  ProtectionPreview(
      Protections protections, Evaluator evaluator, JdbcClient jdbc, Ledger ledger, Clock clock) {
    this.protections = protections;
    this.evaluator = evaluator;
    this.jdbc = jdbc;
    this.ledger = ledger;
    this.clock = clock;
  }

  /** Refuses what the real change would refuse, and otherwise lists the clients by name. */
  public List<Loss> of(TopicFilter filter, ProtectionLevel level, boolean unsigned) {
    ledger.rehearse(() -> protections.set(filter, level, unsigned));
    if (level == ProtectionLevel.PLAIN) {
      return List.of();
    }
    // This is only advice, so token requests need not wait for it.
    Instant now = clock.instant();
    return unableToUse(level).stream()
        .filter(loss -> reaches(evaluator.evaluate(loss.name(), List.of(), now).held(), filter))
        .toList();
  }

  private List<Loss> unableToUse(ProtectionLevel level) {
    return jdbc.sql(
            """
            SELECT name, CASE WHEN last_had_grant IS NULL THEN 'NO_TOKEN_YET'
              WHEN last_had_grant THEN 'NO_RELAY' ELSE 'NO_GRANT' END AS reason
            FROM client LEFT JOIN relay ON relay.audience = last_audience
            WHERE revoked_at IS NULL AND (last_had_grant IS NOT TRUE OR (? AND relay.audience IS NULL))
            ORDER BY name
            """)
        .param(level == ProtectionLevel.SEALED)
        .query(
            (row, index) ->
                new Loss(row.getString("name"), LossReason.valueOf(row.getString("reason"))))
        .list();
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
