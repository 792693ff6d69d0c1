package dev.propolis.tools.internal.stack.demo;

import java.util.List;
import java.util.stream.IntStream;

/** A signal shaped like an ECG, from nobody's heart. */
final class GeneratedEcg {
  private static final int HERTZ = 360;
  private static final int[] BEATS_PER_MINUTE = {62, 75, 88};
  private static final int ZERO = 1024;
  private static final int UNITS_PER_MILLIVOLT = 200;

  /** A bell curve, placed and measured in shares of one beat. */
  private record Wave(double centre, double width, double millivolts) {
    double at(double phase) {
      double distance = (phase - centre) / width;
      return millivolts * Math.exp(-distance * distance / 2);
    }
  }

  // P, Q, R, S and T.
  private static final List<Wave> WAVES =
      List.of(
          new Wave(0.18, 0.025, 0.15),
          new Wave(0.33, 0.008, -0.12),
          new Wave(0.36, 0.010, 1.1),
          new Wave(0.39, 0.009, -0.25),
          new Wave(0.64, 0.045, 0.3));

  private GeneratedEcg() {}

  static Recording of(int seconds) {
    return new Recording(
        "a generated signal, not a patient's",
        HERTZ,
        IntStream.of(BEATS_PER_MINUTE).mapToObj(rate -> signal(rate, seconds)).toList());
  }

  private static Recording.Signal signal(int beatsPerMinute, int seconds) {
    short[] samples = new short[seconds * HERTZ];
    for (int i = 0; i < samples.length; i++) {
      double phase = (i * (beatsPerMinute / 60.0) / HERTZ) % 1;
      samples[i] =
          (short)
              Math.round(
                  ZERO
                      + UNITS_PER_MILLIVOLT
                          * WAVES.stream().mapToDouble(wave -> wave.at(phase)).sum());
    }
    return new Recording.Signal("generated, " + beatsPerMinute + " bpm", samples);
  }
}
