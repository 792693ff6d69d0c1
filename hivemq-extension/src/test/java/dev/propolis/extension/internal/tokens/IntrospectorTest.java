package dev.propolis.extension.internal.tokens;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.protocol.internal.ace.Introspection;
import dev.propolis.protocol.internal.ace.RefusalReason;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class IntrospectorTest {
  private static final String ACTIVE = "{\"active\":true}";

  private final List<CompletableFuture<Optional<String>>> requests = new ArrayList<>();
  private final AtomicLong nanos = new AtomicLong();
  private final Introspector introspector =
      new Introspector(
          token -> {
            requests.add(new CompletableFuture<>());
            return requests.get(requests.size() - 1);
          },
          nanos::get);

  private RefusalReason refusalOf(CompletableFuture<String> answer) {
    assertThat(answer).isDone();
    return RefusedException.within(catchThrowable(answer::join)).orElseThrow().reason();
  }

  @Test
  void answerIsKeptThroughAnOutageAndAskedForAgainEachMinute() {
    CompletableFuture<String> first = introspector.lookUp("t");
    requests.get(0).complete(Optional.of(ACTIVE));
    assertThat(List.of(first.join(), introspector.lookUp("t").join())).containsOnly(ACTIVE);
    assertThat(requests).hasSize(1);

    nanos.addAndGet(Duration.ofSeconds(61).toNanos());
    assertThat(introspector.lookUp("t")).isCompletedWithValue(ACTIVE);
    requests.get(1).completeExceptionally(new IOException("down"));
    nanos.addAndGet(Duration.ofSeconds(61).toNanos());
    assertThat(introspector.lookUp("t")).isCompletedWithValue(ACTIVE);

    requests.get(2).complete(Optional.of(Introspection.INACTIVE));
    assertThat(introspector.lookUp("t")).isCompletedWithValue(Introspection.INACTIVE);
  }

  @Test
  void floodOfMadeUpTokensIsBusyAndDoesNotReachTheServer() {
    List<CompletableFuture<String>> answers =
        IntStream.range(0, 1000).mapToObj(i -> introspector.lookUp("t" + i)).toList();

    assertThat(requests).hasSize(16);
    assertThat(refusalOf(answers.get(999))).isEqualTo(RefusalReason.BUSY);

    requests.get(0).completeExceptionally(new IOException("down"));
    assertThat(refusalOf(answers.get(0))).isEqualTo(RefusalReason.BUSY);
    assertThat(introspector.lookUp("t999")).as("a refusal for load is not kept").isNotDone();
  }

  @Test
  void anotherBrokersTokenIsRefusedAsThat() {
    CompletableFuture<String> answer = introspector.lookUp("t");
    requests.get(0).complete(Optional.empty());

    assertThat(refusalOf(answer)).isEqualTo(RefusalReason.TOKEN_WRONG_AUDIENCE);
  }
}
