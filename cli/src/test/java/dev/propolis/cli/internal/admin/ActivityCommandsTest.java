package dev.propolis.cli.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.adminapi.internal.ActivityApi.LiveConnection;
import dev.propolis.adminapi.internal.ActivityApi.RecentRefusal;
import dev.propolis.adminapi.internal.ActivityApi.RefusalSource;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ActivityCommandsTest {
  private static final String HOSTILE = "x\"\n\u001b[2J";
  private static final String SHOWN = "\"x\\\"\\u000a\\u001b[2J\"";

  @Test
  void aBrokersTextStaysWithinItsQuotesAndItsLine() {
    assertThat(
            ActivityCommands.line(
                new LiveConnection(
                    Optional.of("bed"),
                    HOSTILE,
                    "edge",
                    Optional.of(HOSTILE),
                    Instant.EPOCH,
                    "psk",
                    List.of(HOSTILE),
                    3,
                    5)))
        .isEqualTo(
            "broker edge says: bed as @ from @ since 1970-01-01T00:00:00Z, proof psk, 5 queued, subscribed to @ and 2 more"
                .replace("@", SHOWN));
    assertThat(
            ActivityCommands.line(
                new RecentRefusal(
                    RefusalSource.BROKER,
                    Optional.of("edge"),
                    Optional.empty(),
                    Optional.of(HOSTILE),
                    "publish_refused",
                    Optional.of(HOSTILE),
                    "out_of_scope",
                    HOSTILE,
                    Optional.empty(),
                    1,
                    Instant.EPOCH,
                    Instant.EPOCH)))
        .isEqualTo(
            "1970-01-01T00:00:00Z broker edge says: (no known client) as @: publish_refused @, out_of_scope: @"
                .replace("@", SHOWN));
  }
}
