package dev.propolis.it.ta;

import static dev.propolis.it.ta.Authority.NOW;
import static dev.propolis.it.ta.Tampering.concat;
import static dev.propolis.it.ta.Tampering.hex;
import static dev.propolis.it.ta.TeeAssertions.assertFails;
import static dev.propolis.protocol.internal.sealed.RelayOperation.identity;
import static dev.propolis.protocol.internal.sealed.RelayOperation.in;
import static dev.propolis.protocol.internal.sealed.RelayOperation.timeNonce;
import static dev.propolis.protocol.internal.sealed.RelayStatus.NO_SPACE;
import static dev.propolis.protocol.internal.sealed.RelayStatus.OK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.ta.TeeAssertions.Result;
import dev.propolis.protocol.internal.sealed.RelayBatch;
import dev.propolis.protocol.internal.sealed.RelayStatus;
import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.tee.TeeException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Damaged input is refused, and never kills the TA. The mutations come from a fixed seed. */
class MutationContract extends RelayFixture {
  private static final byte[] EDGE_VALUES = hex("00017f80ff232b2f");

  private final Random random = new Random(9431);

  @Test
  void timeAnswers() throws Exception {
    assertOnlyTheOriginalPasses(3, authority.timeAnswer(relay.ok(timeNonce()), NOW), 60);
  }

  @Test
  void hellos() throws Exception {
    assertOnlyTheOriginalPasses(4, bed.hello(), 150);
  }

  @Test
  void publications() throws Exception {
    assertOnlyTheOriginalPasses(
        5, new WireWriter().text16(TOPIC).bytes(bed.seal(TOPIC)).toByteArray(), 1000);
  }

  @Test
  void deliveries() throws Exception {
    WireWriter body = new WireWriter().bytes(nurse.keyId().toByteArray()).text16(TOPIC);
    assertOnlyTheOriginalPasses(6, body.bytes(relay.store(bed, TOPIC)).toByteArray(), 1000);
  }

  @Test
  void wholeRequests() throws Exception {
    byte[] request = Requests.toRelay(List.of(identity(), in(TOPIC, bed.seal(TOPIC)), timeNonce()));
    for (byte[] truncated : truncations(request)) {
      assertFails(Result.BAD_FORMAT, () -> relay.session.invoke(RelayBatch.COMMAND, truncated));
    }
    for (byte[] mutated : mutations(request, 300)) {
      try {
        assertThat(relay.session.invoke(RelayBatch.COMMAND, mutated))
            .startsWith(mutated[1], mutated[2]);
      } catch (TeeException refusal) {
        assertThat(refusal).hasMessageContaining("BAD_FORMAT");
      }
    }
    assertStillRelays();
  }

  private void assertOnlyTheOriginalPasses(int code, byte[] body, int count) throws Exception {
    assertThat(relay.runRaw(code, truncations(body))).hasSize(body.length).doesNotContain(OK);
    assertThat(relay.runRaw(code, mutations(body, count)))
        .hasSize(count)
        .doesNotContain(OK, NO_SPACE, RelayStatus.INTERNAL);
    assertThat(relay.runRaw(code, List.of(body))).containsExactly(OK);
    assertStillRelays();
  }

  private static List<byte[]> truncations(byte[] original) {
    List<byte[]> truncations = new ArrayList<>();
    for (int size = 0; size < original.length; size++) {
      truncations.add(Arrays.copyOf(original, size));
    }
    return truncations;
  }

  private List<byte[]> mutations(byte[] original, int count) {
    List<byte[]> mutations = new ArrayList<>();
    while (mutations.size() < count) {
      byte[] mutated = random.nextBoolean() ? mutate(original) : mutate(mutate(original));
      if (!Arrays.equals(mutated, original)) {
        mutations.add(mutated);
      }
    }
    return mutations;
  }

  private byte[] mutate(byte[] original) {
    int at = random.nextInt(original.length);
    byte[] before = Arrays.copyOf(original, at);
    byte[] after = Arrays.copyOfRange(original, at + 1, original.length);
    byte[] replacement =
        switch (random.nextInt(5)) {
          case 0 -> new byte[0];
          case 1 -> new byte[] {(byte) random.nextInt(), original[at]};
          case 2 -> new byte[] {EDGE_VALUES[random.nextInt(EDGE_VALUES.length)]};
          default -> new byte[] {(byte) (original[at] ^ (1 << random.nextInt(8)))};
        };
    return concat(before, replacement, after);
  }
}
