package dev.propolis.bench.stream;

import dev.propolis.bench.Plan;
import dev.propolis.bench.Results;
import dev.propolis.bench.Samples;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.it.stream.LiveQuery;
import dev.propolis.it.support.TestStack;
import dev.propolis.query.WindowResult;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** From the Java client, through the broker, the relay and the stream TA, to a verified result. */
class WholePathBench {
  private static final int WINDOWS_PER_ROUND = 8;

  @ParameterizedTest
  @EnumSource(names = {"WIN_SUM", "TOP_K"})
  void eventsThroughTheBroker(Pipeline pipeline, @TempDir Path dir) throws Exception {
    // One window more, since the last batch of a round closes none.
    Workload workload =
        new Workload(pipeline, Workload.MILLION, WINDOWS_PER_ROUND * (Plan.rounds() + 1) + 1);
    Iterator<Workload.Batch> batches =
        workload.batches(List.of("a"), Workload.FULL_BATCHES).iterator();
    try (TestStack stack = new TestStack(dir);
        LiveQuery query = new LiveQuery(stack, "load")) {
      stack.seal("sealed/#");
      PropolisClient source = query.connect(query.addSource("a"));
      query.deploy(pipeline.sql(query.topicOf("load-")));
      AtomicInteger closed = new AtomicInteger();
      Samples.Side round =
          () -> {
            int first = closed.getAndAdd(WINDOWS_PER_ROUND);
            long start = System.nanoTime();
            List<CompletableFuture<Void>> sent = new ArrayList<>();
            Workload.Batch batch;
            do {
              batch = batches.next();
              sent.add(
                  source
                      .async()
                      .publish(
                          Message.builder(query.topicOf("load-a")).payload(batch.payload).build()));
            } while (batch.watermark < workload.timeOf(closed.get(), 0));
            List<WindowResult> results = new ArrayList<>();
            for (int window = first; window < closed.get(); window++) {
              results.add(query.resultAt(workload.timeOf(window, 0)));
            }
            long nanos = System.nanoTime() - start;
            sent.forEach(CompletableFuture::join);
            results.forEach(workload::check);
            return workload.millionsPerSecond(WINDOWS_PER_ROUND, nanos);
          };
      Results.figure(
          "client_to_verified_result",
          pipeline.toString(),
          "million events/s",
          Samples.alternate(Map.of("ours", round)).get("ours"));
    }
  }
}
