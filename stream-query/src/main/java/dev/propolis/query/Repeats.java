package dev.propolis.query;

import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Remembers the latest results with values. A host can go back to a snapshot and have a window
 * computed again, but over the same sources it must then come out the same.
 */
final class Repeats {
  private static final int REMEMBERED = 1024;

  private record Given(long last, long sources, long rows) {}

  private final NavigableMap<Long, Given> byFirstWindow = new TreeMap<>();
  private final int width;

  Repeats(int width) {
    this.width = width;
  }

  /** Takes a complete result, and refuses it if an earlier one says otherwise. */
  void check(Run.Result result) throws ViolationException {
    long first = result.heading().first();
    Given given =
        new Given(
            result.heading().last(), result.release().includedDigest(), digest(result.parts()));
    Long from = byFirstWindow.floorKey(first);
    boolean isRepeat = false;
    for (Given earlier :
        byFirstWindow.subMap(from == null ? first : from, true, given.last, true).values()) {
      if (earlier.last >= first && earlier.sources == given.sources && earlier.rows != given.rows) {
        throw new ViolationException(
            ViolationException.Kind.WRONG_RESULT,
            "window " + first + " comes again, from the same sources and with other rows");
      }
      isRepeat |= earlier.last >= first;
    }
    if (!isRepeat) {
      byFirstWindow.put(first, given);
    }
    if (byFirstWindow.size() > REMEMBERED) {
      byFirstWindow.pollFirstEntry();
    }
  }

  /** The finalizer of SplitMix64. The host cannot choose the values, so no secret is needed. */
  static long mix(long value) {
    long mixed = (value ^ (value >>> 30)) * 0xBF58476D1CE4E5B9L;
    mixed = (mixed ^ (mixed >>> 27)) * 0x94D049BB133111EBL;
    return mixed ^ (mixed >>> 31);
  }

  /** A sum over the rows, since their order can differ. */
  private long digest(List<ByteBuffer> parts) {
    long sum = 0;
    for (ByteBuffer part : parts) {
      for (LongBuffer words = part.asLongBuffer(); words.hasRemaining(); ) {
        long row = 1;
        for (int word = 0; word < width; word++) {
          row = mix(row + words.get()) + 1;
        }
        sum += row;
      }
    }
    return sum;
  }
}
