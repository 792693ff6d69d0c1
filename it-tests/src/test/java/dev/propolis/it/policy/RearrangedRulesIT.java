package dev.propolis.it.policy;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Sealed messages wait for an absent subscriber while its rules are rearranged. */
@ExtendWith(SharedStack.class)
class RearrangedRulesIT {
  private static final List<String> READINGS =
      IntStream.range(0, 20).mapToObj(String::valueOf).toList();
  private static final String LAST = "last";

  private final Collector<ReceivedMessage> resumed = new Collector<>();

  @Test
  void aWiderRuleThatReplacesANarrowerOneKeepsTheQueue(TestStack stack) throws Exception {
    String ward = "sealed/rearranged-wider";
    Principal reader = stack.add("rearranged-wider-reader");
    String narrow = reader.rule("allow", "sub", ward + "/3/#");
    subscribeAndLeave(reader, ward + "/3/#");
    Principal writer = stack.add("rearranged-wider-writer", ward + "/#");
    publish(writer, ward + "/3/ecg", READINGS);

    reader.rule("allow", "sub", ward + "/#");
    stack.api("DELETE", narrow);

    assertThat(queueOf(reader, writer, ward + "/3/ecg")).isEqualTo(READINGS);
  }

  @Test
  void aLiftedDenyKeepsTheQueueAndOpensNothingThatItDenied(TestStack stack) throws Exception {
    String ward = "sealed/rearranged-lifted";
    Principal reader = stack.add("rearranged-lifted-reader", ward + "/#");
    String deny = reader.rule("deny", "sub", ward + "/hr/#");
    subscribeAndLeave(reader, ward + "/#");
    Principal writer = stack.add("rearranged-lifted-writer", ward + "/#");
    publish(writer, ward + "/hr/pay", List.of("denied"));
    publish(writer, ward + "/3/ecg", READINGS);

    stack.api("DELETE", deny);

    assertThat(queueOf(reader, writer, ward + "/3/ecg")).isEqualTo(READINGS);
  }

  private PropolisClientBuilder lasting(Principal reader) {
    return reader.builder().persistentSession(Duration.ofMinutes(10), resumed).onEvent(event -> {});
  }

  private void subscribeAndLeave(Principal reader, String filter) {
    try (PropolisClient client = Principal.connect(lasting(reader))) {
      client.subscribe(filter, Qos.AT_LEAST_ONCE, message -> {});
    }
  }

  private static void publish(Principal writer, String topic, List<String> texts) {
    try (PropolisClient client = writer.connect()) {
      for (String text : texts) {
        client.publish(Message.builder(topic).qos(Qos.AT_LEAST_ONCE).payload(utf8(text)).build());
      }
    }
  }

  /** Returns what arrives before a message that is sent now. */
  private List<String> queueOf(Principal reader, Principal writer, String topic) throws Exception {
    List<String> queue = new ArrayList<>();
    try (PropolisClient client = lasting(reader).build()) {
      client.connect();
      publish(writer, topic, List.of(LAST));
      for (String text = text(resumed.next()); !text.equals(LAST); text = text(resumed.next())) {
        queue.add(text);
      }
    }
    return queue;
  }
}
