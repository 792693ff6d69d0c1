package dev.propolis.it.ta;

import static dev.propolis.it.ta.Authority.NOW;
import static dev.propolis.protocol.internal.sealed.RelayOperation.forget;
import static dev.propolis.protocol.internal.sealed.RelayOperation.in;
import static dev.propolis.protocol.internal.sealed.RelayOperation.load;
import static dev.propolis.protocol.internal.sealed.RelayOperation.out;
import static dev.propolis.protocol.internal.sealed.RelayOperation.save;
import static dev.propolis.protocol.internal.sealed.RelayStatus.BAD_SIGNATURE;
import static dev.propolis.protocol.internal.sealed.RelayStatus.GRANT_EXPIRED;
import static dev.propolis.protocol.internal.sealed.RelayStatus.NOT_AUTHENTIC;
import static dev.propolis.protocol.internal.sealed.RelayStatus.NOT_AUTHORIZED;
import static dev.propolis.protocol.internal.sealed.RelayStatus.UNKNOWN_KEY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.sealed.Envelope;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.sealed.RelayBatch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Client keys in secure storage, which the host can read, damage and roll back. */
class KeyStorageContract extends RelayFixture {
  @AfterEach
  void emptyStorage() throws IOException {
    tee.restoreStorage(Map.of());
  }

  private void saveAndForget(int slot, Client client) throws Exception {
    relay.ok(save(slot, client.hello()));
    relay.ok(forget(client.keyId()));
  }

  @Test
  void aSavedKeyKeepsItsTopicStarts() throws Exception {
    Instant before = NOW.minusSeconds(1);
    Client widened =
        relay.applicant("widened").subscribing("ward/#", NOW).topicStart(TOPIC, before).build();
    relay.ok(save(0, widened.hello()));
    relay.ok(load(0, widened.keyId()));

    assertDelivers(relay, widened, TOPIC, relay.store(bed, TOPIC, bed.provenance(before)));
  }

  @Test
  void aSavedKeyComesBackInAnyInstanceWithItsGrantAndNoMore() throws Exception {
    Client ward3 =
        relay
            .applicant("ward3")
            .subscribing("ward/3/#")
            .denied(Action.SUBSCRIBE, "ward/3/hr")
            .build();
    relay.ok(save(0, ward3.hello()));
    byte[] stored = relay.store(bed, TOPIC);
    relay.refuses(UNKNOWN_KEY, out(ward3.keyId(), TOPIC, stored));

    Relay other = Relay.start(tee, authority);
    other.ok(load(0, ward3.keyId()));
    assertDelivers(other, ward3, TOPIC, stored);
    for (String topic : List.of("ward/4/ecg", "ward/3/hr")) {
      other.refuses(NOT_AUTHORIZED, out(ward3.keyId(), topic, relay.store(bed, topic)));
    }
    other.refuses(NOT_AUTHORIZED, in(TOPIC, ward3.seal(TOPIC)));
  }

  @Test
  void theLargestGrantIsSavedAndItsSecretIsNotOnTheDisk() throws Exception {
    Client large = relay.applicant("large").publishing("#").paddedTo(48_000).build();
    relay.ok(save(0xFFFF, large.hello()));
    relay.ok(load(0xFFFF, large.keyId()));

    assertDelivers(relay, nurse, TOPIC, relay.store(large, TOPIC));
    HexFormat hex = HexFormat.of();
    assertThat(tee.storage().values())
        .isNotEmpty()
        .noneMatch(file -> hex.formatHex(file).contains(hex.formatHex(large.secret.reveal())));
  }

  @Test
  void onlyAHelloThatWouldBeLoadedIsSaved() throws Exception {
    Client forged = relay.applicant("eve").subscribing("#").signedBy(Authority.create()).build();

    relay.refuses(BAD_SIGNATURE, save(0, forged.hello()));
    relay.refuses(UNKNOWN_KEY, load(0, forged.keyId()));
  }

  @Test
  void aSlotGivesNoKeyButItsOwn() throws Exception {
    saveAndForget(0, nurse);

    relay.refuses(UNKNOWN_KEY, load(0, bed.keyId()));
    relay.refuses(UNKNOWN_KEY, load(12_345, nurse.keyId()));
    relay.store(bed, TOPIC);
  }

  @Test
  void noKeyCrossesBetweenTheRealRelayAndOneUnderTheHostsRoot() throws Exception {
    Relay hosts = Relay.start(tee, Authority.create());
    Client eve = hosts.applicant("eve").subscribing("#").build();
    hosts.ok(save(1, eve.hello()));
    saveAndForget(0, nurse);

    relay.refuses(UNKNOWN_KEY, load(1, eve.keyId()));
    hosts.refuses(UNKNOWN_KEY, load(0, nurse.keyId()));
  }

  @Test
  void rolledBackStorageRevivesNoGrantAndRepeatsNoNonce() throws Exception {
    Client old =
        relay.applicant("leaver").subscribing("ward/#").until(NOW.plusSeconds(3600)).build();
    relay.ok(save(0, old.hello()));
    Map<Path, byte[]> backup = tee.storage();
    saveAndForget(0, nurse);
    byte[] stored = relay.store(bed, TOPIC);

    Set<List<Object>> nonces = new HashSet<>();
    for (int rollback = 0; rollback < 3; rollback++) {
      tee.restoreStorage(backup);
      relay.ok(load(0, old.keyId()));
      Envelope down = Envelope.parse(relay.ok(out(old.keyId(), TOPIC, stored)), Leg.DOWN);
      assertThat(nonces.add(List.of(down.salt(), down.counter()))).isTrue();
    }
    relay.refuses(UNKNOWN_KEY, load(0, nurse.keyId()));
    assertDelivers(relay, relay.admit(nurse), TOPIC, stored);

    relay.setTime(NOW.plusSeconds(3600));
    relay.ok(load(0, old.keyId()));
    relay.refuses(GRANT_EXPIRED, out(old.keyId(), TOPIC, stored));
  }

  @Test
  void aDamagedKeyCostsItsOwnerAHelloAndNobodyElseAnything() throws Exception {
    saveAndForget(0, bed);
    Set<Path> others = tee.storage().keySet();
    saveAndForget(4321, nurse);
    Map<Path, byte[]> files = tee.storage();
    List<Path> nurses = files.keySet().stream().filter(file -> !others.contains(file)).toList();
    assertThat(nurses).hasSize(1);
    Files.write(nurses.get(0), Entropy.bytes(files.get(nurses.get(0)).length));

    relay.refuses(UNKNOWN_KEY, load(4321, nurse.keyId()));
    relay.ok(load(0, bed.keyId()));
    relay.admit(nurse);
    assertStillRelays();
  }

  @Test
  void storageThatIsCutShortChangesNoIdentity() throws Exception {
    saveAndForget(0, nurse);
    byte[] stored = relay.store(bed, TOPIC);
    Map<Path, byte[]> torn = tee.storage();
    torn.replaceAll((file, content) -> Arrays.copyOf(content, content.length / 3));

    tee.restoreStorage(torn);
    if (tee.backend == Backend.OPTEE) {
      // OP-TEE keeps the versions of TAs there too, and loads none while it cannot read them.
      TeeAssertions.assertFails(
          TeeAssertions.Result.CORRUPT_OBJECT, () -> Relay.start(tee, authority));
      tee.restoreStorage(Map.of());
    }

    Relay restarted = Relay.start(tee, authority);
    assertThat(restarted.publicKey).isEqualTo(relay.publicKey);
    restarted.refuses(UNKNOWN_KEY, load(0, nurse.keyId()));
    assertDelivers(restarted, restarted.admit(nurse), TOPIC, stored);
  }

  @Test
  void manyClientsTakeTurnsInASmallCache() throws Exception {
    // OP-TEE under emulation takes most of a second for each write.
    int clients =
        tee.backend == Backend.OPTEE ? 20 : tee.backend == Backend.SIMULATOR ? 10_000 : 600;
    int cached = tee.backend == Backend.OPTEE ? 16 : 256;
    Relay small =
        new Relay(
            tee,
            authority,
            RelayBatch.sessionParameter(authority.root().verifyingKey(), cached),
            RelayBatch.MAX_SIZE);
    small.setTime(NOW);
    List<Client> fleet = new ArrayList<>();
    for (int slot = 0; slot < clients; slot++) {
      fleet.add(bed.rekeyed());
      small.ok(save(slot, fleet.get(slot).hello()));
    }

    for (int slot = 0; slot < clients; slot++) {
      small.ok(load(slot, fleet.get(slot).keyId()));
      assertDelivers(relay, nurse, TOPIC, small.store(fleet.get(slot), TOPIC));
    }
    Client evicted = fleet.get(clients - cached - 1);
    small.refuses(UNKNOWN_KEY, in(TOPIC, evicted.seal(TOPIC)));
    small.store(fleet.get(clients - cached), TOPIC);
  }

  @Test
  void theStorageKeyRotatesEachWeekAndOlderMessagesStillOpen() throws Exception {
    Instant nextWeek = NOW.plus(Duration.ofDays(7));
    Client lasting =
        relay.admit(
            relay
                .applicant("lasting")
                .publishing("#")
                .subscribing("#")
                .until(nextWeek.plusSeconds(3600)));
    byte[] before = relay.store(lasting, TOPIC);
    relay.setTime(nextWeek);
    byte[] after = relay.store(lasting, TOPIC);

    assertThat(Envelope.parse(after, Leg.STORED).keyId())
        .isNotEqualTo(Envelope.parse(before, Leg.STORED).keyId());
    // An envelope that names another epoch must not spoil the real one's key either.
    int epochsLastByte = 6 + 15;
    relay.refuses(
        NOT_AUTHENTIC, out(lasting.keyId(), TOPIC, Tampering.flip(before, epochsLastByte)));
    assertDelivers(relay, lasting, TOPIC, before);
    assertDelivers(relay, lasting, TOPIC, after);
  }
}
