package dev.propolis.it.ta;

import static dev.propolis.it.ta.Authority.NOW;
import static dev.propolis.protocol.internal.sealed.RelayOperation.forget;
import static dev.propolis.protocol.internal.sealed.RelayOperation.hello;
import static dev.propolis.protocol.internal.sealed.RelayOperation.in;
import static dev.propolis.protocol.internal.sealed.RelayOperation.out;
import static dev.propolis.protocol.internal.sealed.RelayStatus.OK;
import static dev.propolis.protocol.internal.sealed.RelayStatus.UNKNOWN_KEY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.protocol.internal.sealed.Envelope;
import dev.propolis.protocol.internal.sealed.EnvelopeSealer;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.sealed.RelayBatch;
import dev.propolis.protocol.internal.sealed.RelayOperation;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Loading, forgetting and evicting client keys. */
class KeyCacheContract extends RelayFixture {
  @Test
  void aForgottenKeyIsUnknownUntilItsHelloIsReplayed() throws Exception {
    byte[] stored = relay.store(bed, TOPIC);
    relay.ok(forget(nurse.keyId()));
    relay.ok(forget(nurse.keyId()));

    relay.refuses(UNKNOWN_KEY, out(nurse.keyId(), TOPIC, stored));
    assertDelivers(relay, relay.admit(nurse), TOPIC, stored);
  }

  @Test
  void aKeyBeyondTheCapacityEvictsTheLeastRecentlyUsed() throws Exception {
    int capacity = 16;
    Relay small =
        new Relay(
            tee,
            authority,
            RelayBatch.sessionParameter(authority.root().verifyingKey(), capacity),
            RelayBatch.MAX_SIZE);
    small.setTime(NOW);
    small.admit(bed);
    small.admit(nurse);
    List<RelayOperation> hellos = new ArrayList<>();
    while (hellos.size() < capacity - 2) {
      hellos.add(hello(nurse.rekeyed().hello()));
    }
    assertThat(small.statuses(hellos)).containsOnly(OK);
    byte[] stored =
        small.store(bed, TOPIC); // The oldest key is still there, and is now the newest.

    small.admit(nurse.rekeyed());
    small.refuses(UNKNOWN_KEY, out(nurse.keyId(), TOPIC, stored));
    assertDelivers(small, small.admit(nurse), TOPIC, small.store(bed, TOPIC));
  }

  @Test
  void largeGrantsEvictByTheirSize() throws Exception {
    Client first = relay.admit(relay.applicant("large").publishing("#").paddedTo(48_000));
    Client second = relay.admit(first.rekeyed());
    for (int loaded = 2; loaded < 22; loaded++) {
      relay.admit(first.rekeyed());
    }
    relay.refuses(UNKNOWN_KEY, in(TOPIC, first.seal(TOPIC)));
    relay.store(second, TOPIC);
  }

  @Test
  void noKeyAndNonceRepeatWhateverTheHostReplays() throws Exception {
    byte[] up = bed.seal(TOPIC);
    List<Envelope> sealed = new ArrayList<>();
    relayTwice(relay, up, sealed);
    relay.admit(nurse);
    relayTwice(relay, up, sealed);
    relay.ok(forget(nurse.keyId()));
    relay.admit(nurse);
    relayTwice(relay, up, sealed);
    Relay second = Relay.start(tee, authority);
    second.admit(bed);
    second.admit(nurse);
    relayTwice(second, up, sealed);

    assertThat(sealed.stream().map(envelope -> List.of(envelope.salt(), envelope.counter())))
        .hasSize(16)
        .doesNotHaveDuplicates();
    int storageLoads = 2;
    int nurseLoads = 4;
    assertThat(sealed.stream().filter(envelope -> envelope.counter() == 0))
        .hasSize(storageLoads + nurseLoads);
  }

  private void relayTwice(Relay instance, byte[] up, List<Envelope> sealed) throws Exception {
    for (int i = 0; i < 2; i++) {
      byte[] stored = instance.ok(in(TOPIC, up));
      byte[] down = instance.ok(out(nurse.keyId(), TOPIC, stored));
      assertThat(nurse.open(TOPIC, down)).isEqualTo(Client.CONTENT);
      sealed.add(Envelope.parse(stored, Leg.STORED));
      sealed.add(Envelope.parse(down, Leg.DOWN));
    }
  }

  @Test
  void envelopesUnderDifferentSaltsMayAlternate() throws Exception {
    EnvelopeSealer reloaded = new EnvelopeSealer(bed.keyId(), bed.secret, Leg.UP);
    for (int i = 0; i < 2; i++) {
      assertStillRelays();
      byte[] up = reloaded.seal(TOPIC, bed.provenance(NOW), Client.CONTENT);
      assertDelivers(relay, nurse, TOPIC, relay.ok(in(TOPIC, up)));
    }
  }
}
