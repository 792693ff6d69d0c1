package dev.propolis.it.ta;

import static dev.propolis.it.ta.Authority.NOW;
import static dev.propolis.it.ta.Tampering.hex;
import static dev.propolis.it.ta.TeeAssertions.assertFails;
import static dev.propolis.protocol.internal.sealed.RelayOperation.forget;
import static dev.propolis.protocol.internal.sealed.RelayOperation.hello;
import static dev.propolis.protocol.internal.sealed.RelayOperation.identity;
import static dev.propolis.protocol.internal.sealed.RelayOperation.in;
import static dev.propolis.protocol.internal.sealed.RelayOperation.out;
import static dev.propolis.protocol.internal.sealed.RelayOperation.timeNonce;
import static dev.propolis.protocol.internal.sealed.RelayOperation.timeSet;
import static dev.propolis.protocol.internal.sealed.RelayStatus.MALFORMED;
import static dev.propolis.protocol.internal.sealed.RelayStatus.NO_SPACE;
import static dev.propolis.protocol.internal.sealed.RelayStatus.OK;
import static dev.propolis.protocol.internal.sealed.RelayStatus.UNKNOWN_KEY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.ta.TeeAssertions.Result;
import dev.propolis.protocol.internal.sealed.RelayBatch;
import dev.propolis.protocol.internal.sealed.RelayOperation;
import dev.propolis.protocol.internal.sealed.RelayStatus;
import dev.propolis.protocol.internal.wire.Bytes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Sessions, identity, and the framing of requests and responses. */
class BatchContract extends RelayFixture {
  private static final String IDENTITY = "01" + "00000000";

  @Test
  void theIdentityFollowsFromTheDeviceAndTheRoot() throws Exception {
    assertThat(Relay.withoutTime(tee, authority).publicKey).isEqualTo(relay.publicKey);
    assertThat(Relay.withoutTime(tee, Authority.create()).publicKey).isNotEqualTo(relay.publicKey);
  }

  @Test
  void aSessionNeedsARootKeyOf32Bytes() {
    for (int size : new int[] {0, 31, 33, 34, 35}) {
      assertFails(Result.BAD_PARAMETERS, () -> tee.open(RelayBatch.TA_UUID, new byte[size], 64));
    }
  }

  @Test
  void aSessionCannotAskForMoreThanTheLargestCache() {
    byte[] parameter =
        RelayBatch.sessionParameter(
            authority.root().verifyingKey(), RelayBatch.MAX_CACHED_KEYS + 1);
    assertFails(Result.BAD_PARAMETERS, () -> tee.open(RelayBatch.TA_UUID, parameter, 64));
  }

  @Test
  void aRequestThatIsNotFramedFailsAsAWhole() throws Exception {
    String forgetBed = "07" + "00000010" + HexFormat.of().formatHex(bed.keyId().toByteArray());
    for (String request :
        List.of(
            "",
            "01",
            "010000",
            "020001" + forgetBed,
            "010002" + forgetBed,
            "010001" + forgetBed + "00",
            "010002" + forgetBed + "01ffffffff",
            "010101" + forgetBed + IDENTITY.repeat(256))) {
      assertFails(Result.BAD_FORMAT, () -> relay.session.invoke(RelayBatch.COMMAND, hex(request)));
    }
    assertFails(Result.NOT_SUPPORTED, () -> relay.session.invoke(2, hex("010001" + forgetBed)));
    assertStillRelays();
  }

  @Test
  void aRequestHasAtMostOneMebibyte() throws Exception {
    Relay roomy = new Relay(tee, authority, RelayBatch.MAX_SIZE + 1);
    int largestBody = RelayBatch.MAX_SIZE - 8;
    roomy.refuses(MALFORMED, hello(new byte[largestBody]));
    assertFails(Result.EXCESS_DATA, () -> roomy.ok(hello(new byte[largestBody + 1])));
  }

  @Test
  void aResponseHasAtMostOneMebibyte() throws Exception {
    Relay roomy = new Relay(tee, authority, RelayBatch.MAX_SIZE + 8192);
    roomy.setTime(NOW);
    roomy.admit(bed);
    byte[] quarter = bed.seal(TOPIC, bed.provenance(NOW), new byte[261_000]);
    List<RelayOperation> batch = new ArrayList<>(Collections.nCopies(250, identity()));
    batch.addAll(Collections.nCopies(4, in(TOPIC, quarter)));
    assertThat(roomy.statuses(batch)).endsWith(OK, OK, OK, NO_SPACE);
  }

  @Test
  void operationsRunInOrderAndEachHasItsOwnStatus() throws Exception {
    RelayOperation publish = in(TOPIC, bed.seal(TOPIC));
    assertThat(
            relay.statuses(
                List.of(publish, forget(bed.keyId()), publish, hello(bed.hello()), publish)))
        .containsExactly(OK, OK, UNKNOWN_KEY, OK, OK);
    assertThat(relay.statuses(Collections.nCopies(256, publish))).hasSize(256).containsOnly(OK);
  }

  @Test
  void unknownOperationsAndWrongBodySizesAreMalformed() throws Exception {
    for (int code : new int[] {0, 10, 255}) {
      assertThat(relay.runRaw(code, List.of(new byte[0]))).containsExactly(MALFORMED);
    }
    for (int code = 1; code <= 9; code++) {
      assertThat(relay.runRaw(code, List.of(new byte[1], new byte[15], new byte[17])))
          .containsOnly(MALFORMED);
    }
  }

  @Test
  void anAnswerThatDoesNotFitIsRefusedWithoutEffect() throws Exception {
    int identities = 40;
    int bufferBytes = 2 + identities * (5 + 32) + 5 * 5 + 15;
    Relay small = new Relay(tee, authority, bufferBytes);
    small.setTime(NOW);
    small.admit(bed);
    byte[] nonce = small.ok(timeNonce());

    List<RelayOperation> batch = new ArrayList<>(Collections.nCopies(identities, identity()));
    batch.addAll(
        List.of(
            identity(),
            timeNonce(),
            hello(nurse.hello()),
            in(TOPIC, bed.seal(TOPIC)),
            forget(Bytes.copyOf(new byte[16]))));
    List<RelayStatus> statuses = small.statuses(batch);

    assertThat(statuses.subList(0, identities)).containsOnly(OK);
    assertThat(statuses).endsWith(NO_SPACE, NO_SPACE, NO_SPACE, NO_SPACE, OK);
    small.ok(timeSet(authority.timeAnswer(nonce, NOW)));
    small.refuses(UNKNOWN_KEY, out(nurse.keyId(), TOPIC, small.store(bed, TOPIC)));
  }
}
