package dev.propolis.it.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisException;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.ProtectionLevel;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A policy made with the command line, as the broker, the relay and {@code explain} apply it. */
@ExtendWith(SharedStack.class)
class PolicyIT {
  private static TestStack stack;
  private static Principal source;
  private static Principal operator;

  @BeforeAll
  static void makePolicy(TestStack shared) throws Exception {
    stack = shared;
    source = stack.add("plant-source", "+/plant/#");
    operator = stack.add("plant-operator", "+/plant/#");
    admin("role add operators");
    admin("rule add --client plant-operator deny pub +/plant/plc/# --expires 2999-01-01T00:00:00Z");
    admin("rule add --role operators deny sub +/plant/${{attr.closed}}/#");
    admin("attr set plant-operator closed hr");
    admin("group add shift");
    admin("group join shift --role operators");
    admin("group join shift --client plant-operator");
  }

  @ParameterizedTest
  @CsvSource({"open/plant, PLAIN", "sealed/plant, SEALED"})
  void aDenyBlocksOneDirectionForRetainedAndLiveMessages(String plant, ProtectionLevel level)
      throws Exception {
    try (PropolisClient publisher = source.connect();
        PropolisClient reader = operator.connect()) {
      publisher.publish(message(plant + "/hr/pay", "kept pay").retain(true).build());
      publisher.publish(message(plant + "/plc/rpm", "kept rpm").retain(true).build());
      Collector<ReceivedMessage> messages = Collector.subscribe(reader, plant + "/#");
      assertNext(messages, "kept rpm", level);

      // One publisher's messages keep their order, so a denied one would come first.
      publisher.publish(message(plant + "/hr/pay", "live pay").build());
      publisher.publish(message(plant + "/plc/rpm", "live rpm").build());
      assertNext(messages, "live rpm", level);

      Collector<ReceivedMessage> notes = Collector.subscribe(publisher, plant + "/+/note");
      assertThatThrownBy(() -> reader.publish(message(plant + "/plc/note", "stop").build()))
          .isInstanceOf(PropolisException.class);
      reader.publish(message(plant + "/hr/note", "day off").build());
      assertNext(notes, "day off", level);
      assertThat(messages.rest()).isEmpty();
    }
  }

  @Test
  void explainNamesTheRuleItsSourceAndTheLevel() throws Exception {
    assertThat(admin("explain plant-operator sub sealed/plant/hr/pay"))
        .isEqualTo(
            """
            denied
            by rule N: deny sub +/plant/${{attr.closed}}/#, here +/plant/hr/#, from role operators in group shift
            protection: sealed
            """);
    assertThat(admin("explain plant-operator pub open/plant/hr/note"))
        .startsWith("allowed\nby rule N: allow pub +/plant/#, from client plant-operator, since 2")
        .endsWith("\nprotection: plain\n");
  }

  @Test
  void aRuleIsListedWithItsExpiry() throws Exception {
    assertThat(admin("rule list --client plant-operator"))
        .endsWith("rule N: deny pub +/plant/plc/# until 2999-01-01T00:00:00Z\n");
  }

  @Test
  void whatTheCommandsAddTheyShowAndRemove() throws Exception {
    assertThat(admin("role list")).contains("operators");
    assertThat(admin("group show shift")).contains("operators", "plant-operator");
    admin("attr set plant-source line 7");
    assertThat(admin("attr list plant-source")).contains("line", "7");
    admin("attr remove plant-source line");
    admin("role add guests");
    admin("role join guests --client plant-source");
    assertThat(admin("client show plant-source")).contains("guests").doesNotContain("line");
    stack.admin("role", "remove", "guests").failedWith("guests");
    admin("role leave guests --client plant-source");
    Matcher added =
        Pattern.compile("rule (\\d+)")
            .matcher(
                stack
                    .admin("rule", "add", "--role", "guests", "allow", "sub", "lobby")
                    .succeeded()
                    .stdout());
    assertThat(added.find()).isTrue();
    admin("rule remove --role guests " + added.group(1));
    assertThat(admin("role show guests")).doesNotContain("lobby", "plant-source");
    admin("role remove guests");
    assertThat(admin("role list")).doesNotContain("guests");
  }

  @Test
  void aNameCannotSteerACommandToAnotherRoute() throws Exception {
    stack.admin("attr", "remove", "plant-operator", "../rules/1").failedWith("a name must be");
  }

  /** Runs a command and returns its output, with N for rule numbers, which other tests move. */
  private static String admin(String words) throws IOException, InterruptedException {
    return stack
        .admin((Object[]) words.split(" ", -1))
        .succeeded()
        .stdout()
        .replaceAll("rule \\d+", "rule N");
  }

  private static Message.Builder message(String topic, String text) {
    return Message.builder(topic).qos(Qos.EXACTLY_ONCE).payload(Collector.utf8(text));
  }

  private static void assertNext(
      Collector<ReceivedMessage> messages, String text, ProtectionLevel level)
      throws InterruptedException {
    ReceivedMessage message = messages.next();
    assertThat(Collector.text(message)).isEqualTo(text);
    assertThat(message.protection()).isEqualTo(level);
  }
}
