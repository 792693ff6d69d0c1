package dev.propolis.it.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.engine.Readings;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.SealedDevice;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.stream.BatchWriter;
import dev.propolis.tls.internal.pem.PemTrust;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;

/** One window of an hour, whose sources each send a part of it before and after each kill. */
public final class HourLongWindow {
  private static final long HOUR = 3_600_000;

  private final LiveQuery query;
  private final long start = (System.currentTimeMillis() / HOUR - 1) * HOUR;
  private final Map<String, BatchWriter> writers = new LinkedHashMap<>();
  private long events;

  /** Needs {@code sealed/#} to be sealed. */
  public HourLongWindow(TestStack stack, int sources) throws Exception {
    query = new LiveQuery(stack, "hour");
    for (int number = 0; number < sources; number++) {
      writers.put(query.addSource(String.valueOf(number)).name(), Readings.writer());
    }
    query.deploySelect(Readings.COUNT.replace("(ss, 1)", "(hh, 1)"));
  }

  /** Returns once the broker has acknowledged a batch of each source. */
  public void sendAPart() throws Exception {
    send(start);
  }

  /** It is a process only on the simulator. */
  public void killTa() {
    assertThat(LiveQuery.instancesOn(query.stack))
        .isNotEmpty()
        .allMatch(ProcessHandle::destroyForcibly);
  }

  /** Kills the broker, or on OP-TEE its whole machine, and starts the stack again. */
  public static TestStack killAndRestart(TestStack stack, Object... options) throws Exception {
    stack.process("broker_pid").destroyForcibly();
    stack.process("as_pid").onExit().join();
    stack.close();
    return new TestStack(stack.dir, options);
  }

  /** Sends the rest, and requires the count of all events that were acknowledged. */
  public long finishOn(TestStack restarted) throws Exception {
    try {
      query.moveTo(restarted);
      send(start + HOUR);
      Readings.assertCounted(query.resultAt(start), events, List.of());
    } finally {
      query.closeClients();
    }
    return events;
  }

  private void send(long watermark) throws Exception {
    SSLContext tls = PemTrust.context(query.stack.trust());
    for (Map.Entry<String, BatchWriter> source : writers.entrySet()) {
      int count = 1 + Math.floorMod(source.getKey().hashCode(), 100);
      try (SealedDevice device =
          new SealedDevice(
              new Principal(query.stack, source.getKey()),
              "s",
              new RawClient(query.stack.port(), tls))) {
        device.raw.send(
            device.packet(
                1,
                query.topicOf(source.getKey()),
                Readings.batch(source.getValue(), start, count, watermark)));
        Packets.Packet answer = device.raw.read();
        assertThat(answer.type()).isEqualTo(Packets.PUBACK);
        assertThat(answer.reasonCode()).isLessThan(0x80);
      }
      events += count;
    }
  }
}
