package dev.propolis.client.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.client.PropolisException;
import dev.propolis.protocol.internal.stream.BatchWriter;
import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StreamSourceTest {
  private final BlockingQueue<byte[]> batches = new LinkedBlockingQueue<>();
  private CompletableFuture<Void> answer = CompletableFuture.completedFuture(null);

  private StreamSource source(Duration linger) {
    return new StreamSource(
        batch -> {
          batches.add(batch);
          return answer;
        },
        new BatchWriter(
            List.of(new Column("ts", ColumnType.TIMESTAMP)),
            "ts",
            Duration.ZERO,
            BatchWriter.Past.NONE),
        linger);
  }

  private static int eventsIn(byte[] batch) {
    return ByteBuffer.wrap(batch).getChar(44);
  }

  @Test
  void fullBatchesGoAtOnceAndTheRestWithTheClose() {
    try (StreamSource source = source(Duration.ofDays(1))) {
      IntStream.range(0, 100_000).forEach(source::add);
      assertThat(batches).hasSize(3);
    }

    assertThat(batches.stream().mapToInt(StreamSourceTest::eventsIn).sum()).isEqualTo(100_000);
  }

  @Test
  void loneEventGoesWithoutAnotherCall() throws Exception {
    source(Duration.ofMillis(1)).add(Instant.EPOCH);

    assertThat(eventsIn(batches.poll(1, TimeUnit.MINUTES))).isEqualTo(1);
  }

  @Test
  void lostBatchIsReportedOnceAndLeavesAGapInTheSequence() {
    StreamSource source = source(Duration.ofDays(1));
    answer =
        CompletableFuture.failedFuture(
            new PropolisException(PropolisException.Kind.REFUSED, "refused", null));
    source.add(1);
    assertThatThrownBy(source::flush).isInstanceOf(PropolisException.class).hasMessage("refused");
    batches.clear();
    answer = CompletableFuture.completedFuture(null);

    source.add(2);
    source.flush();

    assertThat(ByteBuffer.wrap(batches.remove()).getLong(20)).isEqualTo(2);
  }

  @Test
  void nothingFollowsTheFinish() {
    StreamSource source = source(Duration.ofDays(1));
    source.finish();
    source.close();

    assertThatThrownBy(() -> source.add(1)).hasMessage("the source is closed");
    assertThat(batches)
        .singleElement()
        .satisfies(
            batch -> assertThat(ByteBuffer.wrap(batch).getLong(28)).isEqualTo(BatchWriter.END));
  }
}
