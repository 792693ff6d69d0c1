package dev.propolis.it.ta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.sealed.Envelope;
import dev.propolis.protocol.internal.sealed.EnvelopeOpener;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.sealed.RelayOperation;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.nio.file.Files;
import java.nio.file.Path;

/** Runs in the guest. One boot stores a key and a retained message; the next gets no hello. */
final class AcrossReboot {
  private static final Path NOTES = Path.of("/state/across-reboot");
  private static final int SLOT = 9999;

  private AcrossReboot() {}

  static void prepare() throws Exception {
    Authority authority = Authority.create();
    try (Tee tee = new Tee(Backend.OPTEE)) {
      Relay relay = Relay.start(tee, authority);
      Client bed = relay.admit(relay.applicant("bed").publishing("ward/#"));
      Client nurse = relay.applicant("nurse").subscribing("ward/#").build();
      relay.ok(RelayOperation.save(SLOT, nurse.hello()));
      Files.write(
          NOTES,
          new WireWriter()
              .bytes16(authority.root().revealSeed())
              .bytes16(nurse.keyId().toByteArray())
              .bytes16(nurse.secret.reveal())
              .bytes16(
                  relay.store(
                      bed, RelayFixture.TOPIC, bed.provenance(Authority.NOW, null, true, false)))
              .toByteArray());
    }
  }

  static void check() throws Exception {
    WireReader notes = new WireReader(Files.readAllBytes(NOTES), "notes");
    try (Tee tee = new Tee(Backend.OPTEE)) {
      Relay relay = Relay.start(tee, Authority.withRoot(SigningKey.fromSeed(notes.bytes16())));
      Bytes keyId = Bytes.copyOf(notes.bytes16());
      EnvelopeOpener opener = new EnvelopeOpener(Secret.of(notes.bytes16()));
      relay.ok(RelayOperation.load(SLOT, keyId));
      byte[] down = relay.ok(RelayOperation.out(keyId, RelayFixture.TOPIC, notes.bytes16()));

      assertThat(opener.open(RelayFixture.TOPIC, Envelope.parse(down, Leg.DOWN)))
          .isEqualTo(Client.CONTENT);
    }
  }
}
