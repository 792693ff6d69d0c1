package dev.propolis.tools.internal.stack.demo;

import static java.util.Objects.requireNonNull;

import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.tools.internal.admin.Administrator;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Streams a recording from its beds to the nurse's station, and reports what arrived. */
final class Ward {
  static final String FILTER = "ward/+/ecg";

  private static final int LONGEST_REAL_TIME_SECONDS = 10;
  private static final int MAX_MESSAGES_UNDER_WAY = 200;
  private static final Duration STALL_TIMEOUT = Duration.ofSeconds(90);
  private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(5);
  private static final int BYTES_SHOWN = 36;

  private final Recording recording;
  private final Map<String, Bed> bedsByTopic = new LinkedHashMap<>();
  private final Semaphore room = new Semaphore(MAX_MESSAGES_UNDER_WAY);
  private final AtomicReference<@Nullable ReceivedMessage> firstMessage = new AtomicReference<>();
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private long lastProgressNanos = System.nanoTime();

  Ward(Recording recording) {
    this.recording = recording;
    for (Recording.Signal signal : recording.signals()) {
      Bed bed = new Bed("bed" + (bedsByTopic.size() + 1), signal, recording.hertz());
      bedsByTopic.put(bed.topic(), bed);
    }
  }

  List<Bed> beds() {
    return List.copyOf(bedsByTopic.values());
  }

  /** Returns the properties file of each bed's new client. */
  Map<Bed, Path> addClients(Administrator admin)
      throws IOException, CommandException, InterruptedException {
    Map<Bed, Path> configs = new LinkedHashMap<>();
    for (Bed bed : beds()) {
      configs.put(bed, admin.addClient(bed.name(), List.of(bed.topic()), List.of()));
    }
    return configs;
  }

  /** Returns whether every sample arrived intact. The messages are dated for {@code summary}. */
  boolean stream(Map<Bed, Path> configs, Path nurseConfig, Summary summary)
      throws InterruptedException {
    Map<Bed, PropolisClient> bedsides = new LinkedHashMap<>();
    try (PropolisClient nurse = client(nurseConfig)) {
      nurse.connect();
      nurse.subscribe(FILTER, Qos.AT_LEAST_ONCE, this::onMessage);
      for (Map.Entry<Bed, Path> config : configs.entrySet()) {
        PropolisClient bedside = client(config.getValue());
        bedsides.put(config.getKey(), bedside);
        bedside.connect();
      }
      sendAll(bedsides, summary);
    } finally {
      bedsides.values().forEach(PropolisClient::close);
    }
    return report();
  }

  static PropolisClient client(Path config) {
    return PropolisClient.builder(config).onEvent(event -> Notices.say(event.toString())).build();
  }

  private void sendAll(Map<Bed, PropolisClient> bedsides, Summary summary)
      throws InterruptedException {
    boolean realTime = recording.seconds() <= LONGEST_REAL_TIME_SECONDS;
    System.err.println(
        "streaming " + (realTime ? "in real time" : "as fast as the broker takes it"));
    boolean more = true;
    while (more) {
      more = false;
      for (Map.Entry<Bed, PropolisClient> bedside : bedsides.entrySet()) {
        Optional<byte[]> payload = bedside.getKey().nextPayload(summary::timeOf);
        more |= payload.isPresent() && send(bedside, payload.get());
      }
      if (more && realTime) {
        Thread.sleep(1000);
      }
    }
    for (Map.Entry<Bed, PropolisClient> bedside : bedsides.entrySet()) {
      var unused = send(bedside, EcgJson.end(summary.endMillis()));
    }
    var unused = awaitRoom(MAX_MESSAGES_UNDER_WAY);
  }

  /** Returns false once the streaming has failed. */
  private boolean send(Map.Entry<Bed, PropolisClient> bedside, byte[] payload)
      throws InterruptedException {
    if (!awaitRoom(1)) {
      return false;
    }
    var unused =
        bedside
            .getValue()
            .async()
            .publish(Message.builder(bedside.getKey().topic()).payload(payload).build())
            .exceptionally(
                cause -> {
                  failure.compareAndSet(null, cause);
                  return null;
                });
    return true;
  }

  /** Waits for messages to arrive at the station. Gives up on a failure, or when none arrives. */
  private boolean awaitRoom(int messages) throws InterruptedException {
    for (int acquired = 0, idleSeconds = 0; acquired < messages; ) {
      if (failure.get() != null) {
        return false;
      }
      if (room.tryAcquire(1, TimeUnit.SECONDS)) {
        acquired++;
        idleSeconds = 0;
      } else if (++idleSeconds > STALL_TIMEOUT.toSeconds()) {
        failure.set(
            new TimeoutException("nothing has arrived for " + STALL_TIMEOUT.toSeconds() + " s"));
      }
      showProgress();
    }
    return true;
  }

  private void showProgress() {
    if (System.nanoTime() - lastProgressNanos > PROGRESS_INTERVAL.toNanos()) {
      lastProgressNanos = System.nanoTime();
      System.err.println("received " + received() + " of " + total() + " samples");
    }
  }

  private void onMessage(ReceivedMessage message) {
    Bed bed = requireNonNull(bedsByTopic.get(message.topic()));
    bed.onReceived(
        message.payload(),
        message.protection() == ProtectionLevel.SEALED
            && message.origin().equals(Optional.of(bed.name())));
    firstMessage.compareAndSet(null, message);
    room.release();
  }

  private boolean report() {
    System.out.println("\nSamples, from the beds to the nurse's station");
    bedsByTopic.values().forEach(bed -> System.out.println("  " + bed.summary()));
    Throwable cause = failure.get();
    boolean intact = cause == null && bedsByTopic.values().stream().allMatch(Bed::isIntact);
    System.out.println(
        intact
            ? "  ok: all " + total() + " samples arrived intact"
            : "  FAILED: "
                + (cause == null ? "samples are missing or differ" : cause.getMessage()));
    ReceivedMessage message = firstMessage.get();
    if (message != null) {
      show(message);
    }
    return intact;
  }

  /** Returns the end of an envelope's ciphertext, which only the 16-byte tag follows. */
  static byte[] ciphertextIn(byte[] envelope, int size) {
    int start = Math.max(0, envelope.length - 16 - size);
    return Arrays.copyOfRange(envelope, start, start + size);
  }

  private static void show(ReceivedMessage message) {
    byte[] envelope = message.payloadAtBroker();
    byte[] payload = message.payload();
    int shown = Math.min(BYTES_SHOWN, payload.length);

    System.out.println("\nOne message on " + message.topic());
    System.out.println(
        "  as the broker sees it:     "
            + HexFormat.of().formatHex(ciphertextIn(envelope, shown))
            + "... ("
            + envelope.length
            + " bytes)");
    System.out.println(
        "  as the subscriber sees it: "
            + EcgJson.start(payload, 2 * shown)
            + "... ("
            + payload.length
            + " bytes)");
  }

  private long received() {
    return bedsByTopic.values().stream().mapToLong(Bed::received).sum();
  }

  private long total() {
    return (long) recording.length() * recording.signals().size();
  }
}
