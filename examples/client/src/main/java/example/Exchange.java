package example;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.client.PropolisClient;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Sends a message on each of a bed's topics. The code is the same at every protection level. */
public final class Exchange {
  private Exchange() {}

  /** Takes the folder that holds {@code nurse.properties} and {@code bed1.properties}. */
  public static void main(String[] args) throws InterruptedException {
    BlockingQueue<ReceivedMessage> inbox = new LinkedBlockingQueue<>();
    try (PropolisClient nurse =
            PropolisClient.builder(Path.of(args[0], "nurse.properties")).build();
        PropolisClient bed = PropolisClient.builder(Path.of(args[0], "bed1.properties")).build()) {
      nurse.connect();
      nurse.subscribe("ward/#", Qos.AT_LEAST_ONCE, inbox::add);
      bed.connect();
      for (String kind : List.of("status", "ecg", "notes")) {
        bed.publish("ward/bed1/" + kind, ("some " + kind).getBytes(UTF_8));
        ReceivedMessage message = inbox.poll(1, TimeUnit.MINUTES);
        if (message == null) {
          throw new IllegalStateException("no " + kind + " arrived");
        }
        System.out.println(
            message.topic()
                + " "
                + message.protection()
                + " "
                + new String(message.payload(), UTF_8));
      }
    }
  }
}
