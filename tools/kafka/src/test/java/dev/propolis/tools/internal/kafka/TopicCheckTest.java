package dev.propolis.tools.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.junit.jupiter.api.Test;

/** {@code KafkaBridgeIT} has the topic that stays missing, on a real Kafka. */
class TopicCheckTest {
  private final TimeoutException unknown =
      new TimeoutException("late", new UnknownTopicOrPartitionException());
  private final TimeoutException silent = new TimeoutException("late");

  @Test
  void topicThatAppearsOrAKafkaThatIsDownIsNoFailure() {
    assertThat(failuresAfter(unknown, unknown)).isEmpty();
    assertThat(failuresAfter(silent, silent, silent)).isEmpty();
    assertThat(failuresAfter(unknown, unknown, silent)).isEmpty();
  }

  @Test
  void missingOrForbiddenTopicIsNamed() {
    assertThat(failuresAfter(unknown, unknown, unknown))
        .singleElement()
        .asString()
        .contains("has no topic t");
    assertThat(failuresAfter(new TopicAuthorizationException(Set.of("t"))))
        .singleElement()
        .asString()
        .contains("Not authorized");
  }

  @Test
  void checkThatGetsNoAnswerStaysInDoubt() {
    assertThat(checkAfter(failure -> {}, silent).isInDoubt()).isTrue();
    assertThat(checkAfter(failure -> {}, unknown).isInDoubt()).isFalse();
  }

  private static List<String> failuresAfter(RuntimeException... answers) {
    List<String> failures = new ArrayList<>();
    checkAfter(failures::add, answers);
    return failures;
  }

  private static TopicCheck checkAfter(Consumer<String> fail, RuntimeException... answers) {
    Iterator<RuntimeException> next = List.of(answers).iterator();
    MockProducer<String, byte[]> producer =
        new MockProducer<>() {
          @Override
          public List<PartitionInfo> partitionsFor(String topic) {
            if (next.hasNext()) {
              throw next.next();
            }
            return List.of();
          }
        };
    TopicCheck check = new TopicCheck(() -> producer, Set.of("t"), fail);
    check.run();
    return check;
  }
}
