package dev.propolis.it.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.engine.Readings;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.SealedDevice;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.stream.BatchWriter;
import dev.propolis.tls.internal.pem.PemTrust;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;

/**
 * A query through the broker while a tenth of its sources falls silent, a tenth leaves and a fifth
 * joins.
 */
public final class ChangingFleet {
  private record Device(Principal principal, SealedDevice link, String topic, BatchWriter writer) {}

  private final LiveQuery query;
  private final SSLContext tls;
  private final List<Device> all = new ArrayList<>();

  private ChangingFleet(LiveQuery query) throws IOException {
    this.query = query;
    tls = PemTrust.context(query.stack.trust());
  }

  /**
   * Needs {@code sealed/#} to be sealed. Returns the time from each round's first batch to its
   * verified result.
   */
  public static List<Duration> check(TestStack stack, int size) throws Exception {
    try (LiveQuery query = new LiveQuery(stack, "fleet")) {
      ChangingFleet fleet = new ChangingFleet(query);
      try {
        return fleet.run(size);
      } finally {
        for (Device device : fleet.all) {
          device.link().close();
        }
      }
    }
  }

  private List<Duration> run(int size) throws Exception {
    List<Device> first = enrol(0, size);
    query.deploySelect(Readings.COUNT, "min_sources", size / 2, "silence_ms", 1000);
    long time = Instant.now().minusSeconds(3600).getEpochSecond() * 1000;
    Duration together = round(first, time, List.of());

    List<Device> silent = first.subList(0, size / 10);
    Duration withSilent = round(first.subList(size / 10, size), time + 2000, silent);

    List<Device> stayers = first.subList(0, size - size / 10);
    for (Device leaver : first.subList(stayers.size(), size)) {
      leaver.principal().revoke();
      leaver.link().raw.read().refuses(Packets.DISCONNECT, RefusalReason.CLIENT_REVOKED);
    }
    List<Device> last = Stream.concat(stayers.stream(), enrol(size, size / 5).stream()).toList();
    return List.of(
        together, withSilent, round(last, query.awaitMembership(last.size()), List.of()));
  }

  private Duration round(List<Device> senders, long time, List<Device> leftOut) throws Exception {
    long start = System.nanoTime();
    send(senders, time, 1, time + 1000);
    if (!leftOut.isEmpty()) {
      send(senders, time, 0, time + 2000);
    }
    Readings.assertCounted(
        query.resultAt(time),
        senders.size(),
        leftOut.stream().map(device -> device.principal().name()).toList());
    return Duration.ofNanos(System.nanoTime() - start);
  }

  private static void send(List<Device> senders, long time, int events, long watermark)
      throws Exception {
    for (Device device : senders) {
      device
          .link()
          .raw
          .send(
              device
                  .link()
                  .packet(
                      1, device.topic(), Readings.batch(device.writer(), time, events, watermark)));
    }
    for (Device device : senders) {
      Packets.Packet answer = device.link().raw.read();
      assertThat(answer.type()).isEqualTo(Packets.PUBACK);
      assertThat(answer.reasonCode()).isLessThan(0x80);
    }
  }

  private List<Device> enrol(int firstNumber, int count) throws Exception {
    List<Device> devices = new ArrayList<>();
    for (int number = firstNumber; number < firstNumber + count; number++) {
      Principal principal = query.addSource(String.valueOf(number));
      devices.add(
          new Device(
              principal,
              new SealedDevice(principal, "s", new RawClient(query.stack.port(), tls)),
              query.topicOf(principal.name()),
              Readings.writer()));
      all.add(devices.get(devices.size() - 1));
    }
    return devices;
  }
}
