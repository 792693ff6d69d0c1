package dev.propolis.tools.internal.stack.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.util.JSONArrayUtils;
import java.nio.ShortBuffer;
import java.text.ParseException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.LongUnaryOperator;

/**
 * A bed's messages: {@code [{"ts":1700000000000,"sample":995},...]}, with null for a missing
 * sample.
 */
final class EcgJson {
  /** So that a message stays well below the size that a query reads. */
  static final int MAX_SAMPLES = 2000;

  private EcgJson() {}

  /** Returns the samples from {@code first} up to {@code end} of a signal that repeats. */
  static byte[] write(short[] samples, long first, long end, LongUnaryOperator timeOf) {
    StringJoiner events = new StringJoiner(",", "[", "]");
    for (long i = first; i < end; i++) {
      short sample = samples[(int) (i % samples.length)];
      events.add(
          "{\"ts\":"
              + timeOf.applyAsLong(i)
              + ",\"sample\":"
              + (sample == Recording.MISSING ? "null" : String.valueOf(sample))
              + "}");
    }
    return events.toString().getBytes(UTF_8);
  }

  /** Returns a message with a time and no sample, which closes the windows before that time. */
  static byte[] end(long time) {
    return ("[{\"ts\":" + time + "}]").getBytes(UTF_8);
  }

  static short[] samplesIn(byte[] payload) throws ParseException {
    List<Object> events = JSONArrayUtils.parse(new String(payload, UTF_8));
    ShortBuffer samples = ShortBuffer.allocate(events.size());
    for (Object event : events) {
      if (event instanceof Map<?, ?> members && members.containsKey("sample")) {
        samples.put(
            members.get("sample") instanceof Number sample
                ? sample.shortValue()
                : Recording.MISSING);
      }
    }
    return Arrays.copyOf(samples.array(), samples.position());
  }

  /** Returns the first {@code bytes} of a message, which is ASCII. */
  static String start(byte[] payload, int bytes) {
    return new String(payload, 0, Math.min(bytes, payload.length), UTF_8);
  }
}
