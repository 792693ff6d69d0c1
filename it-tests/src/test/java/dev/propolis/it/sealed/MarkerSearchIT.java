package dev.propolis.it.sealed;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static dev.propolis.it.support.Markers.filesHolding;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.RetainHandling;
import dev.propolis.client.Subscription;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Markers;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.TestStack;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Looks for a payload everywhere that the broker could have left it. The TEE is the simulator. */
class MarkerSearchIT {
  @TempDir Path temp;

  @Test
  void sealedMarkerIsNowhereInTheBrokerAndAPlainOneIs() throws Exception {
    Map<String, String> markers =
        Map.of(
            "sealed/marker",
            "SEALED-" + UUID.randomUUID(),
            "plain/marker",
            "PLAIN-" + UUID.randomUUID());
    Path heap = temp.resolve("heap.hprof");
    Path dir = temp.resolve("stack");
    try (TestStack stack = new TestStack(dir)) {
      stack.seal("sealed/#");
      Principal user = stack.add("user", "+/marker");
      // One subscriber is away, so that the messages are queued as well as retained and delivered.
      try (PropolisClient away =
          Principal.connect(user.builder().persistentSession(Duration.ofHours(1), message -> {}))) {
        Collector.subscribe(away, "+/marker");
      }
      Message will =
          Message.builder("sealed/marker").payload(utf8(markers.get("sealed/marker"))).build();
      try (PropolisClient client = Principal.connect(user.builder().will(will))) {
        Collector<ReceivedMessage> messages = new Collector<>();
        // The broker looks for retained messages after its SUBACK, and could find the first below.
        client.subscribe(
            List.of(
                Subscription.builder("+/marker")
                    .retainHandling(RetainHandling.DO_NOT_SEND)
                    .build()),
            messages);
        for (Map.Entry<String, String> marker : markers.entrySet()) {
          client.publish(
              Message.builder(marker.getKey())
                  .payload(utf8(marker.getValue()))
                  .userProperty("note", marker.getValue())
                  .retain(true)
                  .build());
          assertThat(text(messages.next())).isEqualTo(marker.getValue());
        }
        Markers.dumpBrokerHeap(stack, heap);
      }
    }
    for (Path place : List.of(heap, dir.resolve("broker/data"))) {
      assertThat(filesHolding(place, markers.get("plain/marker")))
          .as("plain marker in %s", place)
          .isNotEmpty();
    }
    assertThat(filesHolding(temp, markers.get("sealed/marker"))).isEmpty();
    assertThat(filesHolding(dir.resolve("logs"), "Propolis is ready")).isNotEmpty();
    assertThat(filesHolding(dir.resolve("logs"), markers.get("plain/marker"))).isEmpty();
  }
}
