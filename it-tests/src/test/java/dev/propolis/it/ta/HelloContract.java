package dev.propolis.it.ta;

import static dev.propolis.it.ta.Authority.NOW;
import static dev.propolis.it.ta.Tampering.concat;
import static dev.propolis.it.ta.Tampering.flip;
import static dev.propolis.it.ta.Tampering.hex;
import static dev.propolis.it.ta.Tampering.overwrite;
import static dev.propolis.it.ta.Tampering.resign;
import static dev.propolis.protocol.internal.sealed.RelayOperation.hello;
import static dev.propolis.protocol.internal.sealed.RelayOperation.in;
import static dev.propolis.protocol.internal.sealed.RelayOperation.out;
import static dev.propolis.protocol.internal.sealed.RelayStatus.BAD_SIGNATURE;
import static dev.propolis.protocol.internal.sealed.RelayStatus.GRANT_EXPIRED;
import static dev.propolis.protocol.internal.sealed.RelayStatus.MALFORMED;
import static dev.propolis.protocol.internal.sealed.RelayStatus.NOT_AUTHENTIC;
import static dev.propolis.protocol.internal.sealed.RelayStatus.OK;
import static dev.propolis.protocol.internal.sealed.RelayStatus.UNKNOWN_KEY;
import static dev.propolis.protocol.internal.sealed.RelayStatus.WRONG_RELAY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.grant.EnrolledRelay;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.grant.TeeKind;
import dev.propolis.protocol.internal.sealed.RelayOperation;
import dev.propolis.protocol.internal.sealed.RelayStatus;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Which hellos load a key. */
class HelloContract extends RelayFixture {
  private static final int ENC_FROM_END = -(32 + 48 + 64);
  private static final int CERTIFICATE_OFFSET = 4;
  private static final int NOT_AFTER_OFFSET = CERTIFICATE_OFFSET + 4 + 32;
  private static final int BED_KEY_OFFSET = 4 + 108 + (1 + 3) + (1 + 6);
  private static final int BED_TEE_KIND_OFFSET = BED_KEY_OFFSET + 32 + 8 + 8;

  /** A hello with any grant, the sealed secret of {@code source}, and a signature of its own. */
  private static byte[] assemble(byte[] grant, Client source, SigningKey holder) {
    byte[] hello = source.hello();
    byte[] sealedSecret = Arrays.copyOfRange(hello, hello.length + ENC_FROM_END, hello.length - 64);
    return holder.finish(WireWriter.object(ObjectType.HELLO).bytes16(grant).bytes(sealedSecret));
  }

  private RelayOperation helloOfBedWith(byte[] grant) {
    return hello(assemble(grant, bed, bed.key));
  }

  private void assertNotLoaded(RelayStatus expected, Applicant applicant) throws Exception {
    Client client = applicant.publishing("#").build();
    relay.refuses(expected, hello(client.hello()));
    relay.refuses(UNKNOWN_KEY, in(TOPIC, client.seal(TOPIC)));
  }

  @Test
  void aGrantMustComeFromTheRoot() throws Exception {
    byte[] grant = bed.grant.toByteArray();
    assertNotLoaded(BAD_SIGNATURE, relay.applicant("eve").signedBy(Authority.create()));
    relay.refuses(BAD_SIGNATURE, helloOfBedWith(resign(grant, bed.key)));
    relay.refuses(BAD_SIGNATURE, helloOfBedWith(resign(grant, authority.root())));
    relay.refuses(BAD_SIGNATURE, helloOfBedWith(flip(grant, BED_TEE_KIND_OFFSET - 1)));
  }

  @Test
  void aSigningKeyCannotOutlastItsCertificate() throws Exception {
    relay.admit(relay.applicant("last").until(Authority.CERTIFICATE_END));
    assertNotLoaded(
        BAD_SIGNATURE, relay.applicant("late").until(Authority.CERTIFICATE_END.plusMillis(1)));
    byte[] prolonged = flip(bed.grant.toByteArray(), NOT_AFTER_OFFSET);
    relay.refuses(BAD_SIGNATURE, helloOfBedWith(resign(prolonged, authority.signingKey())));
  }

  @Test
  void signingKeysRotateUnderOneRoot() throws Exception {
    Authority rotated = Authority.withRoot(authority.root());
    Client doctor = relay.admit(relay.applicant("doctor").subscribing("#").signedBy(rotated));
    relay.admit(bed);
    assertDelivers(relay, doctor, TOPIC, relay.store(bed, TOPIC));
  }

  @Test
  void aGrantMustBeLiveAndNameThisRelay() throws Exception {
    EnrolledRelay other =
        new EnrolledRelay(TeeKind.OPTEE, Bytes.copyOf(flip(relay.publicKey.toByteArray(), -1)));
    assertNotLoaded(GRANT_EXPIRED, relay.applicant("old").until(NOW));
    assertNotLoaded(WRONG_RELAY, relay.applicant("elsewhere").naming(other));
    assertNotLoaded(WRONG_RELAY, relay.applicant("nowhere").naming(null));
  }

  @Test
  void aVictimsGrantIsUselessWithoutTheVictimsKey() throws Exception {
    Client thief = new Client("nurse", bed.key, nurse.grant, relay.publicKey);
    relay.refuses(BAD_SIGNATURE, hello(thief.hello()));
    relay.refuses(UNKNOWN_KEY, out(thief.keyId(), TOPIC, relay.store(bed, TOPIC)));
    relay.refuses(BAD_SIGNATURE, hello(flip(nurse.hello(), -64)));
  }

  @Test
  void aVictimsSecretDoesNotOpenUnderAnotherGrant() throws Exception {
    Client eve = relay.admit(relay.applicant("eve").subscribing("lobby/#"));
    assertThat(assemble(eve.grant.toByteArray(), eve, eve.key)).isEqualTo(eve.hello());
    relay.refuses(NOT_AUTHENTIC, hello(assemble(eve.grant.toByteArray(), bed, eve.key)));
  }

  @Test
  void aBadEncapsulationIsRefusedEvenWhenSigned() throws Exception {
    relay.refuses(NOT_AUTHENTIC, hello(resign(flip(bed.hello(), ENC_FROM_END), bed.key)));
    relay.refuses(NOT_AUTHENTIC, hello(resign(flip(bed.hello(), -65), bed.key)));
    for (String key : Tampering.LOW_ORDER_X25519_KEYS) {
      byte[] hello = overwrite(bed.hello(), ENC_FROM_END, hex(key));
      relay.refuses(NOT_AUTHENTIC, hello(resign(hello, bed.key)));
    }
    assertStillRelays();
  }

  @Test
  void aSignedGrantMustStillBeWellFormed() throws Exception {
    byte[] grant = bed.grant.toByteArray();
    SigningKey signer = authority.signingKey();
    byte[] badKey = overwrite(grant, BED_KEY_OFFSET, hex(Tampering.ED25519_KEY_OFF_THE_CURVE));
    relay.refuses(BAD_SIGNATURE, helloOfBedWith(resign(badKey, signer)));

    int firstRule = BED_TEE_KIND_OFFSET + 1 + 32 + 2;
    for (byte[] malformed :
        List.of(
            overwrite(grant, 3, hex("02")),
            overwrite(grant, CERTIFICATE_OFFSET + 2, "T".getBytes(UTF_8)),
            overwrite(grant, BED_TEE_KIND_OFFSET, hex("04")),
            overwrite(grant, BED_TEE_KIND_OFFSET, hex("00")),
            overwrite(grant, firstRule, hex("00")),
            overwrite(grant, firstRule, hex("05")),
            overwrite(grant, firstRule + 11, "#".getBytes(UTF_8)),
            overwrite(grant, -64 - 9, hex("04")),
            concat(grant, new byte[1]))) {
      relay.refuses(MALFORMED, helloOfBedWith(resign(malformed, signer)));
    }
  }

  @Test
  void aGrantHasAtMost48000Bytes() throws Exception {
    Client large = relay.admit(relay.applicant("bed").publishing("ward/#").paddedTo(48_000));
    assertDelivers(relay, nurse, TOPIC, relay.store(large, TOPIC));

    byte[] grant = large.grant.toByteArray();
    assertThat(grant).hasSize(48_000);
    byte[] longerName =
        concat(
            Arrays.copyOf(grant, 112), hex("0461"), Arrays.copyOfRange(grant, 113, grant.length));
    relay.refuses(
        MALFORMED, hello(assemble(resign(longerName, authority.signingKey()), large, large.key)));
  }

  /** OP-TEE's core heap is small, and is shared by all instances. */
  @Test
  @Tag(GuestLauncher.PARALLEL)
  void twoInstancesVerifyTheLargestGrantsAtOnce() throws Exception {
    Client large = relay.applicant("large").paddedTo(SignedGrant.MAX_SIZE).build();
    List<RelayOperation> hellos = Collections.nCopies(3, hello(large.hello()));
    Relay second = Relay.start(tee, authority);
    Callable<List<RelayStatus>> onFirst = () -> relay.statuses(hellos);
    Callable<List<RelayStatus>> onSecond = () -> second.statuses(hellos);
    assertThat(Threads.runAll(List.of(onFirst, onSecond))).containsOnly(List.of(OK, OK, OK));
  }
}
