package dev.propolis.client.internal.outgoing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.Message;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.ServerTime;
import dev.propolis.client.internal.credentials.TestCredentials;
import dev.propolis.client.internal.e2e.TestPeers;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.Bytes;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The time and the number that a protected message is sent with. */
class NumberingTest {
  private static final Instant NOW = TestCredentials.NOW;
  private static final Duration MINUTE = Duration.ofMinutes(1);

  private final Credentials credentials = new TestCredentials().credentials;
  private final Composer composer =
      new Composer(false, TestPeers.mqtls(event -> {}).publishing(), TestCredentials.noSources());

  private Composer.Numbering numbering(ServerTime time, Composer.Numbering earlier) {
    Credentials under =
        new Credentials(
            credentials.access(),
            credentials.grant(),
            time,
            credentials.sealing(),
            credentials.sealingKey(),
            credentials.peers());
    return composer
        .publish(Message.builder("sealed/a").build(), Duration.ZERO, under, earlier)
        .numbering();
  }

  @Test
  void sleepCounts() {
    ServerTime.Receipt beforeTheSleep =
        new ServerTime.Receipt(
            System.nanoTime(), System.currentTimeMillis() - 10 * MINUTE.toMillis(), Duration.ZERO);

    assertThat(numbering(new ServerTime(NOW, beforeTheSleep), null).provenance().sentAt())
        .isAfter(NOW.plus(MINUTE.multipliedBy(9)));
  }

  @Test
  void messageThatIsSealedAgainKeepsItsNumberAndTakesTheNewTime() {
    Composer.Numbering first = numbering(ServerTime.ofOwnClock(NOW), null);
    Instant later = NOW.plus(Duration.ofDays(2));

    Provenance again = numbering(ServerTime.ofOwnClock(later), first).provenance();

    assertThat(again.sentAt()).isAfterOrEqualTo(later);
    assertThat(again.at(first.provenance().sentAt())).isEqualTo(first.provenance());
  }

  @Test
  void endOfARunConcernsOneTopicAndNeverThatOfTheWill() {
    composer.will(Message.builder("sealed/state").build(), credentials);
    List<String> topics = List.of("sealed/a", "sealed/b", "sealed/state");
    Bytes first = topics.stream().map(this::next).toList().get(0).run();

    composer.endRun("sealed/a");
    composer.endRun("sealed/state");

    assertThat(
            topics.stream()
                .map(this::next)
                .map(each -> each.run().equals(first) + " " + each.sequence()))
        .containsExactly("false 1", "true 2", "true 2");
  }

  private Provenance next(String topic) {
    return composer
        .publish(Message.builder(topic).build(), Duration.ZERO, credentials, null)
        .numbering()
        .provenance();
  }
}
