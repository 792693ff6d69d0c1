package dev.propolis.tools.internal.stack.demo;

import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.stream.StreamSource;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.query.ResultVerifier;
import dev.propolis.query.ViolationException;
import dev.propolis.tools.internal.admin.Administrator;
import dev.propolis.tools.internal.common.CommandException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Plays a recording in real time, over and over, and shows a {@link Station} what arrives. */
final class LiveWard {
  private static final Duration WINDOW = Duration.ofSeconds(5);

  private record Bedside(Bed bed, PropolisClient client, StreamSource events) {}

  private final Recording recording;
  private final List<Bed> beds;
  private final Station station;
  private final List<PropolisClient> clients = new ArrayList<>();
  private final List<Bedside> bedsides = new ArrayList<>();

  LiveWard(Recording recording) {
    this.recording = recording;
    beds = new Ward(recording).beds();
    station = new Station(beds, recording.hertz());
  }

  Station station() {
    return station;
  }

  /** Goes on until the process ends. {@code onPlaying} runs once every party has connected. */
  void play(Administrator admin, Path nurseConfig, Runnable onPlaying)
      throws IOException, CommandException, InterruptedException {
    try {
      connect(nurseConfig).subscribe(Ward.FILTER, Qos.AT_LEAST_ONCE, this::onSamples);
      for (Bed bed : beds) {
        PropolisClient client =
            connect(admin.addClient(bed.name(), List.of(bed.topic(), bed.eventTopic()), List.of()));
        bedsides.add(new Bedside(bed, client, Summary.source(client, bed)));
      }
      Summary.deploy(admin, beds, WINDOW);
      PropolisClient doctor = connect(admin.addClient("doctor", List.of(), List.of(Summary.TOPIC)));
      ResultVerifier verifier = Summary.verifier(doctor).build();
      doctor.subscribe(Summary.TOPIC, Qos.AT_LEAST_ONCE, message -> onResult(verifier, message));
      onPlaying.run();
      sendForever(verifier);
    } catch (ViolationException e) {
      throw new CommandException("the query's manifest is not accepted: " + e.getMessage());
    } finally {
      clients.forEach(PropolisClient::close);
    }
  }

  private PropolisClient connect(Path config) {
    PropolisClient client = Ward.client(config);
    clients.add(client);
    client.connect();
    return client;
  }

  private void sendForever(ResultVerifier verifier) throws InterruptedException {
    long startNanos = System.nanoTime();
    // A second's samples are sent when it is over.
    long startMillis = System.currentTimeMillis() / 1000 * 1000 - 1000;
    for (long second = 0; ; second++) {
      TimeUnit.NANOSECONDS.sleep(startNanos + TimeUnit.SECONDS.toNanos(second) - System.nanoTime());
      long first = (long) Math.ceil(second * recording.hertz());
      long end = (long) Math.ceil((second + 1) * recording.hertz());
      for (Bedside bedside : bedsides) {
        send(bedside, first, end, startMillis);
      }
      try {
        verifier.checkAlive();
      } catch (ViolationException e) {
        station.onViolation(e);
      }
    }
  }

  private void send(Bedside bedside, long first, long end, long startMillis) {
    Bed bed = bedside.bed();
    ByteBuffer payload = ByteBuffer.allocate((int) (end - first) * Short.BYTES);
    for (long i = first; i < end; i++) {
      short sample = bed.signal().samples[(int) (i % recording.length())];
      payload.putShort(sample);
      bedside
          .events()
          .add(startMillis + (long) (i * 1000.0 / recording.hertz()), bed.name(), sample);
    }
    bedside.client().publish(Message.builder(bed.topic()).payload(payload.array()).build());
    bedside.events().flush();
  }

  private void onSamples(ReceivedMessage message) {
    for (Bed bed : beds) {
      if (message.topic().equals(bed.topic())
          && message.protection() == ProtectionLevel.SEALED
          && message.origin().equals(Optional.of(bed.name()))) {
        station.onSamples(bed, message.payload(), message.payloadAtBroker());
      }
    }
  }

  private void onResult(ResultVerifier verifier, ReceivedMessage message) {
    try {
      station.onResults(verifier.accept(message.payload()), verifier.records());
    } catch (ViolationException e) {
      station.onViolation(e);
    }
  }
}
