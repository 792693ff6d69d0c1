package dev.propolis.tools.internal.stack.demo;

import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.Optional;

/** One bedside: what it has to send, and what the nurse's station has had from it. */
final class Bed {
  private final String name;
  private final Recording.Signal signal;
  private final int samplesPerMessage;
  private int sent;
  private int received;
  private int wrong;

  Bed(String name, Recording.Signal signal, double hertz) {
    this.name = name;
    this.signal = signal;
    samplesPerMessage = (int) Math.ceil(hertz);
  }

  String name() {
    return name;
  }

  String topic() {
    return "ward/" + name + "/ecg";
  }

  /** Returns where it sends the same samples as events, for queries. */
  String eventTopic() {
    return "ward/" + name + "/events";
  }

  Recording.Signal signal() {
    return signal;
  }

  /** Returns the next second of samples, as big-endian 16-bit integers, or empty at the end. */
  synchronized Optional<byte[]> nextPayload() {
    int count = Math.min(samplesPerMessage, signal.samples.length - sent);
    ByteBuffer payload = ByteBuffer.allocate(count * Short.BYTES);
    payload.asShortBuffer().put(signal.samples, sent, count);
    sent += count;
    return count == 0 ? Optional.empty() : Optional.of(payload.array());
  }

  /**
   * Holds what has arrived against the source. Samples that were not sealed by this bed are wrong.
   */
  synchronized void onReceived(byte[] payload, boolean sealedByThisBed) {
    wrong += payload.length % Short.BYTES;
    for (short sample : samplesOf(payload)) {
      if (!sealedByThisBed
          || received >= signal.samples.length
          || sample != signal.samples[received]) {
        wrong++;
      }
      received++;
    }
  }

  synchronized int received() {
    return received;
  }

  synchronized boolean isIntact() {
    return wrong == 0 && received == signal.samples.length;
  }

  synchronized String summary() {
    return String.format(
        Locale.ROOT,
        "%s (%s): %d samples sent, %d received, %d differ",
        name,
        signal.name,
        sent,
        received,
        wrong);
  }

  static short[] samplesOf(byte[] payload) {
    short[] samples = new short[payload.length / Short.BYTES];
    ByteBuffer.wrap(payload).asShortBuffer().get(samples);
    return samples;
  }
}
