package dev.propolis.protocol.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.protocol.internal.ace.TokenException;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.wire.FormatException;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;

/**
 * What the fuzz targets share. The build runs each target's seeds, seeded mutations of them, and
 * any input that has ever failed; {@code scripts/fuzz} runs Jazzer.
 */
public final class Fuzzing {
  private static final int MUTATIONS = 200;

  /** Reads a stranger's bytes, and checks what it has read. */
  public interface Parser {
    void run() throws FormatException, NotAuthenticException, TokenException;
  }

  private Fuzzing() {}

  /** Passes if the parser returns, or throws one of our exceptions with a message fit for a log. */
  public static void refusesCleanly(Parser parser) {
    try {
      parser.run();
    } catch (FormatException | NotAuthenticException | TokenException e) {
      assertThat(e).hasMessageMatching("[\\p{Print}]+");
    }
  }

  /** Returns the same key in every run, so that a saved input fails again. */
  public static SigningKey key(String name) {
    try {
      return SigningKey.fromSeed(secret(name).reveal());
    } catch (FormatException e) {
      throw new AssertionError(e);
    }
  }

  public static Secret secret(String name) {
    try {
      return Secret.of(Sha256.of(name.getBytes(UTF_8)));
    } catch (FormatException e) {
      throw new AssertionError(e);
    }
  }

  public static Stream<Arguments> withMutations(String... seeds) {
    return withMutations(Stream.of(seeds).map(seed -> seed.getBytes(UTF_8)).toArray(byte[][]::new));
  }

  public static Stream<Arguments> withMutations(byte[]... seeds) {
    Random random = new Random(5);
    boolean fuzzing = System.getenv("JAZZER_FUZZ") != null;
    return Stream.concat(
            Stream.of(seeds),
            IntStream.range(0, fuzzing ? 0 : MUTATIONS)
                .mapToObj(i -> mutate(seeds[i % seeds.length], random)))
        .map(bytes -> Arguments.of((Object) bytes));
  }

  private static byte[] mutate(byte[] seed, Random random) {
    byte[] mutated =
        Arrays.copyOf(
            seed, random.nextInt(4) == 0 ? 1 + random.nextInt(seed.length + 8) : seed.length);
    mutated[random.nextInt(mutated.length)] = (byte) random.nextInt(256);
    return mutated;
  }
}
