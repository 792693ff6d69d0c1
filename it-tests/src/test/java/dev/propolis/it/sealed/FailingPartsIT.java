package dev.propolis.it.sealed;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static dev.propolis.it.support.Packets.PUBACK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.BrokerCopy;
import dev.propolis.it.support.Chaos;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Command;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.SealedDevice;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.sealed.RelayBatch;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A broker with 256 MB of heap and room for 16 keys in each relay instance, whose parts are killed.
 */
class FailingPartsIT {
  @TempDir static Path dir;
  private static TestStack stack;
  private static BrokerCopy broker;
  private static Principal user;

  @BeforeAll
  static void start() throws Exception {
    stack = new TestStack(dir.resolve("stack"));
    stack.seal("sealed/#");
    user = stack.add("user", "sealed/#", "plain/#");
    broker =
        new BrokerCopy(stack, dir.resolve("copy"))
            .heap("256m")
            .configure("</tee>", "<cached-keys>16</cached-keys></tee>");
    broker.start().awaitFeed();
  }

  @AfterAll
  static void stop() throws IOException {
    try {
      broker.close();
    } finally {
      stack.close();
    }
  }

  private static PropolisClient connect(Consumer<ClientEvent> events) {
    return Principal.connect(user.builder().broker("127.0.0.1", broker.port).onEvent(events));
  }

  private static void signalRelay(String signal) throws Exception {
    for (ProcessHandle instance : broker.relayInstances()) {
      assertThat(
              new ProcessBuilder("sh", "-c", "kill -" + signal + " " + instance.pid())
                  .start()
                  .waitFor())
          .isZero();
    }
  }

  @Test
  void manyPublishersShareAFewInstancesAndKeysComeBackFromStorageOrAHello() throws Exception {
    List<SealedDevice> devices = new ArrayList<>();
    Path storage = broker.extension.resolve("state/simulator/storage");
    // Other tests' keys must not be counted, nor the instances that they killed.
    for (Path file : filesUnder(storage)) {
      Files.delete(file);
    }
    // The broker learns of a death at its next call. These two ids hash to different instances.
    for (String suffix : List.of("0", "1")) {
      new SealedDevice(user, suffix, broker.raw()).close();
    }
    int logged = broker.process().stdout().length();
    try (PropolisClient station = connect(event -> {})) {
      Collector<ReceivedMessage> messages = Collector.subscribe(station, "sealed/fleet/#");
      while (devices.size() < 200) {
        devices.add(new SealedDevice(user, "d" + devices.size(), broker.raw()));
      }
      await("every key is stored")
          .atMost(Program.PATIENCE)
          .until(() -> filesUnder(storage).size() >= devices.size());

      for (int round = 0; round < 3; round++) {
        for (int i = 0; i < devices.size(); i++) {
          devices.get(i).raw.send(devices.get(i).packet(1, "sealed/fleet/" + i, utf8(round)));
        }
        for (SealedDevice device : devices) {
          device.raw.read().is(PUBACK, 0);
          assertThat(text(messages.next())).isEqualTo(String.valueOf(round));
        }
        for (Path file : filesUnder(storage)) {
          Files.write(file, Entropy.bytes(100));
        }
      }
      assertThat(broker.relayInstances()).hasSize(2);
      assertThat(broker.process().stdout().substring(logged)).doesNotContain("lost an instance");
    } finally {
      for (SealedDevice device : devices) {
        device.close();
      }
    }
  }

  private static List<Path> filesUnder(Path folder) {
    File[] tas = folder.toFile().listFiles();
    return tas == null || tas.length == 0
        ? List.of()
        : Stream.of(tas[0].listFiles())
            .map(File::toPath)
            .filter(file -> !file.toString().endsWith(".new"))
            .toList();
  }

  @Test
  void floodAgainstASlowRelayLeavesTheBrokerServingPlainTopics() throws Exception {
    int flooders = 20;
    byte[] payload = new byte[20_000];
    ExecutorService senders = Executors.newFixedThreadPool(flooders);
    List<SealedDevice> devices = new ArrayList<>();
    AtomicLong sent = new AtomicLong();
    try (RawClient reader =
            broker.raw().admitted("user:reader", user.token()).subscribed("plain/alive");
        RawClient writer = broker.raw().admitted("user:writer", user.token());
        SealedDevice deaf = new SealedDevice(user, "deaf", broker.raw())) {
      deaf.raw.exchange(Packets.subscribe(0, "sealed/flood/#"));
      while (devices.size() < flooders) {
        devices.add(new SealedDevice(user, "f" + devices.size(), broker.raw()));
      }
      for (SealedDevice device : devices) {
        var unused =
            senders.submit(
                () -> {
                  // Only a subscriber could tell that it is the same each time.
                  byte[] packet = device.packet(0, "sealed/flood/x", payload);
                  for (int i = 0; i < 50_000; i++) {
                    device.raw.send(packet);
                    sent.addAndGet(payload.length);
                  }
                  return null;
                });
      }
      // The relay runs for a moment in each round, until twice the heap has been sent.
      for (int round = 0; sent.get() < 512L << 20; round++) {
        assertThat(round).as("rounds, after %s bytes", sent).isLessThan(1000);
        signalRelay("STOP");
        try {
          Thread.sleep(round == 0 ? 3000 : 200);
          writer.publishes("plain/alive", "round " + round, false);
          assertThat(reader.receive()).isEqualTo("round " + round);
        } finally {
          signalRelay("CONT");
        }
        Thread.sleep(300);
      }
    } finally {
      senders.shutdownNow();
      for (SealedDevice device : devices) {
        device.close();
      }
    }
    assertThat(broker.process().output()).doesNotContain("OutOfMemory", "OutOfDirectMemory");
  }

  @Test
  void whileTheRelayIsDownPublishersAreRefusedAndRetryAndQueuesAreKept() throws Exception {
    Collector<ClientEvent> events = new Collector<>();
    Collector<ReceivedMessage> messages = new Collector<>();
    PropolisClientBuilder station =
        user.builder()
            .broker("127.0.0.1", broker.port)
            .clientIdSuffix("station")
            .persistentSession(Duration.ofHours(1), messages);
    try (PropolisClient client = Principal.connect(station)) {
      client.subscribe("sealed/down", Qos.AT_LEAST_ONCE, messages);
    }
    Path ta;
    try (Stream<Path> files =
        Files.list(
            broker.extension.resolve(
                "native/linux-" + System.getProperty("os.arch").replace("amd64", "x86_64")))) {
      String relay = RelayBatch.TA_UUID + ".sim";
      ta = files.filter(file -> file.endsWith(relay)).findFirst().orElseThrow();
    }
    Path away = ta.resolveSibling("away");
    try (PropolisClient bed = connect(events)) {
      bed.publish("sealed/down", utf8("queued"));
      Files.move(ta, away);
      broker.killRelay();
      CompletableFuture<Void> retried =
          bed.async().publish(Message.builder("sealed/down").payload(utf8("retried")).build());
      assertThat(events.next().toString()).contains("the TEE is down");

      try (PropolisClient client = Principal.connect(station)) {
        assertThat(retried).isNotDone();
        Files.move(away, ta);
        assertThat(List.of(text(messages.next()), text(messages.next())))
            .containsExactly("queued", "retried");
        client.unsubscribe("sealed/down");
      }
      assertThat(retried).succeedsWithin(Program.PATIENCE);
    } finally {
      if (Files.exists(away)) {
        Files.move(away, ta);
      }
    }
  }

  @Test
  void everyAcknowledgedMessageArrivesInOrderOnceThroughKills() throws Exception {
    assertThat(new Chaos(stack, broker).run(new Chaos.Plan(5000, 3, 1, 1)))
        .containsKey(ClientEvent.Kind.RECONNECTED)
        .doesNotContainKeys(ClientEvent.Kind.GAP, ClientEvent.Kind.REORDERED);
  }

  @Test
  void afterTheTeeIsReplacedClientsRekeyAndWhatCannotOpenIsSkippedAndReported() throws Exception {
    try (PropolisClient station = connect(event -> {});
        PropolisClient bed = connect(event -> {})) {
      bed.publish(Message.builder("sealed/replaced/old").payload(utf8("old")).retain(true).build());
      broker.close();
      Files.move(broker.extension.resolve("state/simulator"), dir.resolve("old TEE"));
      Matcher key =
          Pattern.compile("has the public key (\\S+)").matcher(broker.start().process().output());
      assertThat(key.find()).isTrue();
      CompletableFuture<Void> waiting =
          bed.async()
              .publish(
                  Message.builder("sealed/replaced/new").payload(utf8("new")).retain(true).build());
      broker.process().awaitOutput("the hello is for another relay");

      broker.process().awaitOutput("ANOTHER DEVICE IS ENROLLED");
      Command.run(
              "tee", "--dir", stack.dir, "replace", "--back-end", "simulator", "--", key.group(1))
          .failedWith("has not endorsed this key");
      Command.run(
              "tee",
              "--dir",
              stack.dir,
              "replace-device",
              "--trust-new-device",
              "--back-end",
              "simulator",
              "--",
              key.group(1))
          .succeeded();

      assertThat(waiting).succeedsWithin(Program.PATIENCE);
      station.publish("sealed/back", utf8("the station has a new key too"));
      assertThat(text(Collector.subscribe(station, "sealed/replaced/#").next())).isEqualTo("new");
      broker.process().awaitOutput("\"topic\":\"sealed/replaced/old\",\"reason\":\"other_relay\"");
    }
  }
}
