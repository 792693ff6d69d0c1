package dev.propolis.tools.internal.stack.demo;

import java.util.Arrays;
import java.util.List;

/** Signals that were sampled together. */
record Recording(String description, double hertz, List<Signal> signals) {
  /** In place of a sample that is not valid, as while a lead is off. */
  static final short MISSING = Short.MIN_VALUE;

  /** One lead's samples, in the converter's units. */
  static final class Signal {
    final String name;
    final short[] samples;

    Signal(String name, short[] samples) {
      this.name = name;
      this.samples = samples;
    }
  }

  int length() {
    return signals.get(0).samples.length;
  }

  double seconds() {
    return length() / hertz;
  }

  /** Returns how long after the first a sample was taken. */
  long millisAt(long sample) {
    return (long) (sample * 1000.0 / hertz);
  }

  Recording firstSeconds(int seconds) {
    int length = (int) Math.min(length(), Math.ceil(seconds * hertz));
    return new Recording(
        description,
        hertz,
        signals.stream()
            .map(signal -> new Signal(signal.name, Arrays.copyOf(signal.samples, length)))
            .toList());
  }
}
