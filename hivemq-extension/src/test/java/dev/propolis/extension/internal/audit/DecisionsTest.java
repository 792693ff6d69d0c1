package dev.propolis.extension.internal.audit;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import com.codahale.metrics.MetricRegistry;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.protocol.internal.ace.RefusalReason;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class DecisionsTest {
  @Test
  void floodOfOneReasonIsCountedAndHidesNoOther() {
    ListAppender<ILoggingEvent> lines = new ListAppender<>();
    lines.start();
    ch.qos.logback.classic.Logger audit =
        (ch.qos.logback.classic.Logger) LoggerFactory.getLogger("dev.propolis.audit");
    audit.addAppender(lines);
    audit.setAdditive(false);
    MetricRegistry metrics = new MetricRegistry();
    AtomicLong second = new AtomicLong();
    InstantSource time = () -> Instant.ofEpochSecond(second.get());
    Decisions decisions = new Decisions(metrics, time.withZone(ZoneOffset.UTC));
    Refusal flood = Refusal.notAuthorized(RefusalReason.NO_TOKEN, "flood");

    for (int i = 0; i < 1000; i++) {
      decisions.record(Decisions.Kind.CONNECT_REFUSED, "a", null, flood);
    }
    decisions.record(
        Decisions.Kind.CONNECT_REFUSED,
        "b\n{",
        null,
        Refusal.notAuthorized(RefusalReason.BAD_PROOF, "rare"));
    second.incrementAndGet();
    decisions.record(Decisions.Kind.CONNECT_REFUSED, "a", null, flood);

    assertThat(lines.list).hasSize(52);
    assertThat(lines.list.get(50).getFormattedMessage()).contains("bad_proof").doesNotContain("\n");
    assertThat(lines.list.get(51).getFormattedMessage()).contains("\"unlogged_before\":950");
    assertThat(metrics.counter("propolis.connect.refused").getCount()).isEqualTo(1002);
    assertThat(metrics.counter("propolis.connect.refused.no_token").getCount()).isEqualTo(1001);
  }
}
