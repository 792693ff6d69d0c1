package dev.propolis.it.ta;

import static dev.propolis.it.ta.Authority.NOW;
import static dev.propolis.protocol.internal.sealed.RelayOperation.out;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** A fresh relay that has the time, and a publisher and a subscriber for all of the ward. */
@ExtendWith(TeeExtension.class)
abstract class RelayFixture {
  static final String TOPIC = "ward/3/ecg";

  final Authority authority = Authority.create();
  Tee tee;
  Relay relay;
  Client bed;
  Client nurse;

  @BeforeEach
  final void startRelay(Tee tee) throws Exception {
    this.tee = tee;
    relay = Relay.start(tee, authority);
    bed =
        relay.admit(
            relay.applicant("bed").from(NOW.minus(Duration.ofDays(1))).publishing("ward/#"));
    nurse = relay.admit(relay.applicant("nurse").subscribing("ward/#"));
  }

  final void assertDelivers(Relay instance, Client subscriber, String topic, byte[] stored)
      throws Exception {
    byte[] down = instance.ok(out(subscriber.keyId(), topic, stored));
    assertThat(subscriber.open(topic, down)).isEqualTo(Client.CONTENT);
  }

  final void assertStillRelays() throws Exception {
    assertDelivers(relay, nurse, TOPIC, relay.store(bed, TOPIC));
  }
}
