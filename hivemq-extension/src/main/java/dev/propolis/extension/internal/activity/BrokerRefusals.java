package dev.propolis.extension.internal.activity;

import dev.propolis.extension.internal.audit.Decisions;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.protocol.internal.activity.ActivityReport;
import dev.propolis.protocol.internal.activity.RefusalTally;
import dev.propolis.protocol.internal.policy.Names;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Counts the broker's refusals for the next report. */
public final class BrokerRefusals implements Decisions.Listener {
  private static final int MAX_WAITING = 2000;

  final RefusalTally tally = new RefusalTally(ActivityReport.MAX_REFUSALS, MAX_WAITING);
  private final Roster roster;
  private final Predicate<String> isClient;

  /** {@code isClient} says whether the feed has told of a name. */
  public BrokerRefusals(Roster roster, Predicate<String> isClient) {
    this.roster = roster;
    this.isClient = isClient;
  }

  @Override
  public void onRefusal(
      String event, String clientId, @Nullable String topic, Refusal refusal, Instant at) {
    String client =
        roster
            .clientOf(clientId)
            .or(() -> Optional.of(Names.principalOf(clientId)).filter(isClient))
            .orElse("");
    tally.note(
        event,
        client,
        clientId,
        topic == null ? "" : topic,
        refusal.reason().label(),
        refusal.cause(),
        at);
  }
}
