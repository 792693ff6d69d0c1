package dev.propolis.it.stream;

import dev.propolis.client.PropolisClient;
import dev.propolis.engine.Readings;
import dev.propolis.it.client.ShortTokenStack;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.stream.BatchWriter;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ShortTokenStack.class)
class QueryWithShortTokens {
  @Test
  void oneRunOutlivesItsFirstGrant(TestStack stack) throws Exception {
    try (LiveQuery query = new LiveQuery(stack, "renewing")) {
      Principal source = query.addSource("a");
      query.deploySelect(Readings.COUNT);
      Instant firstGrantEnd = Instant.now().plus(ShortTokenStack.LIFETIME);
      PropolisClient client = query.connect(source);
      BatchWriter writer = Readings.writer();
      int batches = 0;

      // One window spans it all, and would be incomplete if a batch were lost or the run replaced.
      while (query.readMessage().sentAt().orElseThrow().isBefore(firstGrantEnd)) {
        client.publish(query.topicOf(source.name()), Readings.batch(writer, 0, 1, 0));
        batches++;
      }
      client.publish(query.topicOf(source.name()), Readings.batch(writer, 0, 1, 1000));

      Readings.assertCounted(query.resultAt(0), batches + 1, List.of());
    }
  }
}
