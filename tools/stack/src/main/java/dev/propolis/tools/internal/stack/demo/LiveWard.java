package dev.propolis.tools.internal.stack.demo;

import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.query.ResultVerifier;
import dev.propolis.query.ViolationException;
import dev.propolis.tools.internal.admin.Administrator;
import dev.propolis.tools.internal.common.CommandException;
import java.io.IOException;
import java.nio.file.Path;
import java.text.ParseException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Plays a recording in real time, over and over, and shows a {@link Station} what arrives. */
final class LiveWard {
  private static final Duration WINDOW = Duration.ofSeconds(5);

  private record Bedside(Bed bed, PropolisClient client) {}

  private final Recording recording;
  private final Ward ward;
  private final List<Bed> beds;
  private final Station station;
  private final List<PropolisClient> clients = new ArrayList<>();
  private final List<Bedside> bedsides = new ArrayList<>();

  LiveWard(Recording recording) {
    this.recording = recording;
    ward = new Ward(recording);
    beds = ward.beds();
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
      Map<Bed, Path> configs = ward.addClients(admin);
      Summary.deploy(admin, beds, WINDOW);
      configs.forEach((bed, config) -> bedsides.add(new Bedside(bed, connect(config))));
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
    for (long from = first; from < end; from += EcgJson.MAX_SAMPLES) {
      byte[] payload =
          EcgJson.write(
              bed.signal().samples,
              from,
              Math.min(end, from + EcgJson.MAX_SAMPLES),
              i -> startMillis + recording.millisAt(i));
      bedside.client().publish(Message.builder(bed.topic()).payload(payload).build());
    }
  }

  private void onSamples(ReceivedMessage message) {
    for (Bed bed : beds) {
      if (message.topic().equals(bed.topic())
          && message.protection() == ProtectionLevel.SEALED
          && message.origin().equals(Optional.of(bed.name()))) {
        try {
          station.onSamples(bed, message.payload(), message.payloadAtBroker());
        } catch (ParseException e) {
          System.out.println("FAILED: a message from " + bed.name() + " is not JSON");
        }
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
