package dev.propolis.tools.internal.stack.demo;

import java.text.ParseException;
import java.util.Locale;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;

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
    samplesPerMessage = (int) Math.min(EcgJson.MAX_SAMPLES, Math.ceil(hertz));
  }

  String name() {
    return name;
  }

  String topic() {
    return "ward/" + name + "/ecg";
  }

  Recording.Signal signal() {
    return signal;
  }

  /** Returns the next second of samples, or empty at the end. */
  synchronized Optional<byte[]> nextPayload(LongUnaryOperator timeOf) {
    int first = sent;
    sent = Math.min(first + samplesPerMessage, signal.samples.length);
    return sent == first
        ? Optional.empty()
        : Optional.of(EcgJson.write(signal.samples, first, sent, timeOf));
  }

  /**
   * Holds what has arrived against the source. Samples that were not sealed by this bed are wrong.
   */
  synchronized void onReceived(byte[] payload, boolean sealedByThisBed) {
    short[] samples;
    try {
      samples = EcgJson.samplesIn(payload);
    } catch (ParseException e) {
      wrong++;
      return;
    }
    for (short sample : samples) {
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
    long missing =
        IntStream.range(0, sent).filter(i -> signal.samples[i] == Recording.MISSING).count();
    return String.format(
        Locale.ROOT,
        "%s (%s): %d samples sent, %d received, %d differ%s",
        name,
        signal.name,
        sent,
        received,
        wrong,
        missing == 0 ? "" : "; the record marks " + missing + " as missing");
  }
}
