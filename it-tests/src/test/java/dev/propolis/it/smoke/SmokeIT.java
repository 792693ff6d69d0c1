package dev.propolis.it.smoke;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.PropolisClient;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.ProtectionLevel;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The one run through a real stack in {@code scripts/test --quick}. */
@ExtendWith(SharedStack.class)
class SmokeIT {
  @ParameterizedTest
  @EnumSource
  void messageArrivesAtItsLevelAndOnlyAPlainOneIsReadableAtTheBroker(
      ProtectionLevel level, TestStack stack) throws Exception {
    String name = "smoke-" + level.label();
    String topic = name + "/ecg";
    stack.admin("topic", "protect", topic, level.label()).succeeded();
    try (PropolisClient nurse = stack.add(name + "-nurse", topic).connect();
        PropolisClient bed = stack.add(name + "-bed", topic).connect()) {
      Collector<ReceivedMessage> messages = Collector.subscribe(nurse, topic);

      // On e2e, the subscriber's offer may be behind the first messages.
      await()
          .atMost(Program.PATIENCE)
          .until(
              () -> {
                bed.publish(topic, utf8("72 bpm"));
                return !messages.rest().isEmpty();
              });

      ReceivedMessage message = messages.next();
      assertThat(text(message)).isEqualTo("72 bpm");
      assertThat(message.protection()).isEqualTo(level);
      assertThat(new String(message.payloadAtBroker(), ISO_8859_1).contains("72 bpm"))
          .isEqualTo(level == ProtectionLevel.PLAIN);
    }
  }
}
