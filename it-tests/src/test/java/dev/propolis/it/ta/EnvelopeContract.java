package dev.propolis.it.ta;

import static dev.propolis.it.ta.Authority.EXPIRY;
import static dev.propolis.it.ta.Authority.NOW;
import static dev.propolis.it.ta.Tampering.concat;
import static dev.propolis.it.ta.Tampering.flip;
import static dev.propolis.it.ta.Tampering.hex;
import static dev.propolis.it.ta.Tampering.overwrite;
import static dev.propolis.protocol.internal.sealed.RelayOperation.hello;
import static dev.propolis.protocol.internal.sealed.RelayOperation.in;
import static dev.propolis.protocol.internal.sealed.RelayOperation.out;
import static dev.propolis.protocol.internal.sealed.RelayStatus.BAD_SIGNATURE;
import static dev.propolis.protocol.internal.sealed.RelayStatus.MALFORMED;
import static dev.propolis.protocol.internal.sealed.RelayStatus.NOT_AUTHENTIC;
import static dev.propolis.protocol.internal.sealed.RelayStatus.UNKNOWN_KEY;
import static dev.propolis.protocol.internal.sealed.RelayStatus.WRONG_RELAY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.propolis.it.support.Packets;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.sealed.Envelope;
import dev.propolis.protocol.internal.sealed.EnvelopeSealer;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.sealed.RelayOperation;
import dev.propolis.protocol.internal.wire.Bytes;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

/** What the relay does to an envelope, and what it notices the host doing. */
class EnvelopeContract extends RelayFixture {
  private static final int LEG_OFFSET = 5;
  private static final int KEY_ID_OFFSET = 6;
  private static final int COUNTER_OFFSET = 38;
  private static final int FLAGS_OFFSET = 46;
  private static final int BED_SEQUENCE_OFFSET = FLAGS_OFFSET + 1 + (1 + 3) + 16;
  private static final int MAX_CONTENT_SIZE = 278_530;

  @Test
  void itRewritesTheKeyAndCopiesTheRest() throws Exception {
    Bytes run = Bytes.copyOf(Entropy.bytes(16));
    Provenance provenance =
        new Provenance(true, false, true, "bed", run, Long.MAX_VALUE, NOW, EXPIRY);
    byte[] stored = relay.store(bed, TOPIC, provenance);
    byte[] down = relay.ok(out(nurse.keyId(), TOPIC, stored));

    byte[] fingerprint = Arrays.copyOf(Sha256.of(relay.publicKey.toByteArray()), 12);
    assertThat(Envelope.parse(stored, Leg.STORED).keyId().toByteArray())
        .isEqualTo(
            concat(
                fingerprint,
                Probe.number((int) Duration.between(Instant.EPOCH, NOW).toDays() / 7)));
    assertThat(Envelope.parse(stored, Leg.STORED).provenance()).isEqualTo(provenance);
    assertThat(Envelope.parse(down, Leg.DOWN).keyId()).isEqualTo(nurse.keyId());
    assertThat(Envelope.parse(down, Leg.DOWN).provenance()).isEqualTo(provenance);
    assertThat(nurse.open(TOPIC, down)).isEqualTo(Client.CONTENT);
    assertThat(HexFormat.of().formatHex(concat(stored, down)))
        .doesNotContain(HexFormat.of().formatHex(Client.CONTENT, 2, 10));
    assertThrows(NotAuthenticException.class, () -> bed.open(TOPIC, down));
  }

  @Test
  void contentHasFromTwoBytesToTheLimit() throws Exception {
    for (int size : new int[] {2, 15, 16, 17, 4096}) {
      assertRoundTrip(bed, TOPIC, Entropy.bytes(size));
    }
    for (int size : new int[] {0, 1, MAX_CONTENT_SIZE + 1}) {
      relay.refuses(MALFORMED, in(TOPIC, bed.seal(TOPIC, bed.provenance(NOW), new byte[size])));
    }
  }

  @Test
  void theLargestContentTopicAndNameFitTogether() throws Exception {
    Client publisher = relay.admit(relay.applicant("n".repeat(64)).publishing("ward/#"));
    byte[] content = new byte[MAX_CONTENT_SIZE];
    new Random(1).nextBytes(content);
    assertRoundTrip(publisher, "ward/" + "t".repeat(65_530), content);
  }

  @Test
  void aLargeMessageCrossesWithoutItsBodyAndNoReaderCanAlterIt() throws Exception {
    // The body never enters the TEE, so in the guest more would only emulate more of Java's AES.
    byte[] payload = new byte[tee.backend == Backend.OPTEE ? 1 << 20 : 16 << 20];
    new Random(1).nextBytes(payload);
    Client doctor = relay.admit(relay.applicant("doctor").subscribing("ward/#"));
    Envelope up = Envelope.parse(bed.seal(TOPIC, Packets.content(payload)), Leg.UP);
    byte[] stored = relay.ok(in(TOPIC, up.head()));
    byte[] head = relay.ok(out(nurse.keyId(), TOPIC, stored));

    assertThat(stored).hasSizeLessThan(200);
    assertThat(Arrays.mismatch(nurse.read(TOPIC, up.withHead(head)), payload)).isEqualTo(-1);

    byte[] ticket = doctor.open(TOPIC, relay.ok(out(doctor.keyId(), TOPIC, stored)));
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(
        Cipher.ENCRYPT_MODE,
        new SecretKeySpec(ticket, 0, 16, "AES"),
        new GCMParameterSpec(128, new byte[12]));
    payload[0] ^= 1;
    byte[] forged = concat(head, cipher.doFinal(Packets.content(payload).encode()));
    assertThrows(NotAuthenticException.class, () -> nurse.read(TOPIC, forged));
  }

  private void assertRoundTrip(Client publisher, String topic, byte[] content) throws Exception {
    byte[] stored = relay.ok(in(topic, publisher.seal(topic, publisher.provenance(NOW), content)));
    assertThat(nurse.open(topic, relay.ok(out(nurse.keyId(), topic, stored)))).isEqualTo(content);
  }

  @Test
  void anEnvelopeCannotMoveToAnotherTopicOrKey() throws Exception {
    byte[] up = bed.seal(TOPIC);
    Client sameBed = relay.admit(bed.rekeyed());

    relay.refuses(NOT_AUTHENTIC, in("ward/4/ecg", up));
    relay.refuses(NOT_AUTHENTIC, out(nurse.keyId(), "ward/4/ecg", relay.store(bed, TOPIC)));
    relay.refuses(
        NOT_AUTHENTIC, in(TOPIC, overwrite(up, KEY_ID_OFFSET, sameBed.keyId().toByteArray())));
  }

  @Test
  void anEnvelopeCannotMoveToAnotherLeg() throws Exception {
    Client both = relay.admit(relay.applicant("both").publishing("#").subscribing("#"));
    byte[] stored = relay.store(both, TOPIC);
    byte[] down = relay.ok(out(both.keyId(), TOPIC, stored));

    relay.refuses(MALFORMED, in(TOPIC, stored));
    relay.refuses(MALFORMED, in(TOPIC, down));
    relay.refuses(MALFORMED, out(both.keyId(), TOPIC, both.seal(TOPIC)));
    relay.refuses(MALFORMED, out(both.keyId(), TOPIC, down));
    relay.refuses(NOT_AUTHENTIC, in(TOPIC, overwrite(down, LEG_OFFSET, hex("01"))));
  }

  @Test
  void aClientCannotSealAStoredEnvelope() throws Exception {
    Bytes storageKeyId = Envelope.parse(relay.store(bed, TOPIC), Leg.STORED).keyId();
    byte[] forged =
        new EnvelopeSealer(storageKeyId, nurse.secret, Leg.STORED)
            .seal(TOPIC, bed.provenance(NOW), Client.CONTENT);
    relay.refuses(NOT_AUTHENTIC, out(nurse.keyId(), TOPIC, forged));
  }

  @Test
  void everyByteIsProtected() throws Exception {
    byte[] up = bed.seal(TOPIC);
    byte[] stored = relay.ok(in(TOPIC, up));
    List<RelayOperation> publications = new ArrayList<>();
    List<RelayOperation> deliveries = new ArrayList<>();
    for (int offset = 0; offset < up.length; offset++) {
      publications.add(in(TOPIC, flip(up, offset)));
      deliveries.add(out(nurse.keyId(), TOPIC, flip(stored, offset)));
    }
    assertThat(relay.statuses(publications)).containsOnly(MALFORMED, UNKNOWN_KEY, NOT_AUTHENTIC);
    assertThat(relay.statuses(deliveries)).containsOnly(MALFORMED, WRONG_RELAY, NOT_AUTHENTIC);
    assertDelivers(relay, nurse, TOPIC, stored);
  }

  @Test
  void fieldsOutOfRangeAndInvalidTopicsAreMalformed() throws Exception {
    byte[] up = bed.seal(TOPIC);
    for (byte[] malformed :
        List.of(
            overwrite(up, 3, hex("03")),
            overwrite(up, 4, hex("02")),
            overwrite(up, COUNTER_OFFSET + 3, hex("01")),
            overwrite(up, FLAGS_OFFSET, hex("08")),
            overwrite(up, FLAGS_OFFSET, hex("10")),
            overwrite(up, FLAGS_OFFSET + 1, hex("00")),
            overwrite(up, BED_SEQUENCE_OFFSET, hex("80")),
            overwrite(up, BED_SEQUENCE_OFFSET + 8, hex("80")),
            overwrite(up, BED_SEQUENCE_OFFSET + 16, hex("80")))) {
      relay.refuses(MALFORMED, in(TOPIC, malformed));
    }
    for (String topic : List.of("", "ward/#", "ward/+/ecg", "ward/\0")) {
      relay.refuses(MALFORMED, in(topic, bed.seal(topic)));
    }
    assertThat(relay.runRaw(5, List.of(concat(hex("0002c0af"), up)))).containsExactly(MALFORMED);
  }

  @Test
  void aStoredEnvelopeOutlivesItsInstance() throws Exception {
    byte[] stored = relay.store(bed, TOPIC);
    relay.session.close();
    Relay restarted = Relay.start(tee, authority);

    restarted.refuses(UNKNOWN_KEY, out(nurse.keyId(), TOPIC, stored));
    assertDelivers(restarted, restarted.admit(nurse), TOPIC, stored);
  }

  @Test
  void aRelayUnderTheHostsOwnRootOpensNothing() throws Exception {
    byte[] stored = relay.store(bed, TOPIC);
    Relay rogue = Relay.start(tee, Authority.create());
    Client eve = rogue.admit(rogue.applicant("eve").publishing("#").subscribing("#"));
    byte[] rogueKeyId = Envelope.parse(rogue.store(eve, TOPIC), Leg.STORED).keyId().toByteArray();

    rogue.refuses(WRONG_RELAY, out(eve.keyId(), TOPIC, stored));
    rogue.refuses(
        NOT_AUTHENTIC, out(eve.keyId(), TOPIC, overwrite(stored, KEY_ID_OFFSET, rogueKeyId)));
    rogue.refuses(BAD_SIGNATURE, hello(bed.hello()));
  }
}
