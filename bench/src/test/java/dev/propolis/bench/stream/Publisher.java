package dev.propolis.bench.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.support.Packets;
import dev.propolis.it.support.RawClient;
import java.io.IOException;
import java.util.List;

/** A connection with at most one message of QoS 1 in flight. It costs no thread. */
final class Publisher {
  private final RawClient raw;
  private boolean unanswered;

  Publisher(RawClient raw) {
    this.raw = raw;
  }

  /** Deals the packets out in turn, and returns once all are acknowledged. */
  static void sendAll(List<Publisher> publishers, List<byte[]> packets) throws IOException {
    for (int i = 0; i < packets.size(); i++) {
      publishers.get(i % publishers.size()).send(packets.get(i));
    }
    for (Publisher publisher : publishers) {
      publisher.awaitAnswer();
    }
  }

  void send(byte[] packet) throws IOException {
    awaitAnswer();
    raw.send(packet);
    unanswered = true;
  }

  private void awaitAnswer() throws IOException {
    if (unanswered) {
      Packets.Packet answer = raw.read();
      assertThat(answer.type() == Packets.PUBACK && answer.reasonCode() < 0x80).isTrue();
    }
    unanswered = false;
  }
}
