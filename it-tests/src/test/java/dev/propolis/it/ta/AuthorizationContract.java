package dev.propolis.it.ta;

import static dev.propolis.it.ta.Authority.EXPIRY;
import static dev.propolis.it.ta.Authority.NOW;
import static dev.propolis.protocol.internal.sealed.RelayOperation.in;
import static dev.propolis.protocol.internal.sealed.RelayOperation.out;
import static dev.propolis.protocol.internal.sealed.RelayStatus.BEFORE_RIGHT;
import static dev.propolis.protocol.internal.sealed.RelayStatus.FROM_FUTURE;
import static dev.propolis.protocol.internal.sealed.RelayStatus.GRANT_EXPIRED;
import static dev.propolis.protocol.internal.sealed.RelayStatus.MESSAGE_EXPIRED;
import static dev.propolis.protocol.internal.sealed.RelayStatus.NOT_AUTHENTIC;
import static dev.propolis.protocol.internal.sealed.RelayStatus.NOT_AUTHORIZED;

import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.sealed.RelayStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** For whom the relay re-encrypts, when its host may name any key and any topic. */
class AuthorizationContract extends RelayFixture {
  private static final Duration HOUR = Duration.ofHours(1);

  @Test
  void itDeliversOnlyWhatTheSubscribersGrantCovers() throws Exception {
    Client visitor = relay.admit(relay.applicant("visitor").subscribing("ward/+/menu"));
    byte[] ecg = relay.store(bed, TOPIC);

    relay.refuses(NOT_AUTHORIZED, out(visitor.keyId(), TOPIC, ecg));
    relay.refuses(NOT_AUTHENTIC, out(visitor.keyId(), "ward/3/menu", ecg));
    assertDelivers(relay, visitor, "ward/3/menu", relay.store(bed, "ward/3/menu"));
  }

  @Test
  void itStoresOnlyWhatThePublishersGrantCovers() throws Exception {
    Client pump = relay.admit(relay.applicant("pump").publishing("ward/4/+"));
    relay.refuses(NOT_AUTHORIZED, in(TOPIC, pump.seal(TOPIC)));
    relay.store(pump, "ward/4/flow");
  }

  @Test
  void neitherRightImpliesTheOther() throws Exception {
    relay.refuses(NOT_AUTHORIZED, out(bed.keyId(), TOPIC, relay.store(bed, TOPIC)));
    relay.refuses(NOT_AUTHORIZED, in(TOPIC, nurse.seal(TOPIC)));
  }

  @Test
  void aDenyRuleBeatsAnAllowRuleForItsOwnAction() throws Exception {
    Client student =
        relay.admit(
            relay
                .applicant("student")
                .publishing("#")
                .subscribing("#")
                .denied(Action.SUBSCRIBE, "ward/3/#")
                .denied(Action.PUBLISH, "ward/4/#"));

    relay.refuses(NOT_AUTHORIZED, out(student.keyId(), TOPIC, relay.store(student, TOPIC)));
    relay.refuses(NOT_AUTHORIZED, in("ward/4/ecg", student.seal("ward/4/ecg")));
    assertDelivers(relay, student, "ward/4/ecg", relay.store(bed, "ward/4/ecg"));
  }

  @Test
  void itStoresOnlyOnSealedTopics() throws Exception {
    Client pump =
        relay.admit(
            relay
                .applicant("pump")
                .publishing("#")
                .protecting("ward/notes/#", ProtectionLevel.E2E)
                .protecting("ward/notes/a", ProtectionLevel.SEALED));
    relay.refuses(NOT_AUTHORIZED, in("lobby", pump.seal("lobby")));
    relay.refuses(NOT_AUTHORIZED, in("ward/notes/a", pump.seal("ward/notes/a")));
  }

  @Test
  void aLeadingWildcardDoesNotReachDollarTopics() throws Exception {
    Client agent =
        relay.admit(
            relay
                .applicant("agent")
                .publishing("$ops/#")
                .subscribing("#")
                .protecting("$ops/#", ProtectionLevel.SEALED));
    relay.refuses(NOT_AUTHORIZED, out(agent.keyId(), "$ops/x", relay.store(agent, "$ops/x")));
  }

  @Test
  void aPublisherCannotNameAnotherOrigin() throws Exception {
    for (String name : List.of("bee", "be", "bed2")) {
      Client other = relay.admit(relay.applicant(name).publishing("ward/#"));
      relay.refuses(
          NOT_AUTHENTIC, in(TOPIC, other.seal(TOPIC, bed.provenance(NOW), Client.CONTENT)));
    }
  }

  @Test
  void aLoadedKeyEndsWithItsGrantButItsMessagesDoNot() throws Exception {
    Client doctor =
        relay.admit(relay.applicant("doctor").subscribing("#").until(EXPIRY.plus(HOUR)));
    byte[] will = relay.store(bed, TOPIC, bed.provenance(NOW, null, false, true));
    relay.setTime(EXPIRY);

    relay.refuses(GRANT_EXPIRED, in(TOPIC, bed.seal(TOPIC)));
    relay.refuses(GRANT_EXPIRED, out(nurse.keyId(), TOPIC, will));
    assertDelivers(relay, doctor, TOPIC, will);
  }

  @Test
  void aRightCoversNoEarlierMessageButRetainedOnesAndWills() throws Exception {
    Instant start = NOW.minus(HOUR);
    Instant before = start.minusMillis(1);
    Client doctor =
        relay.admit(
            relay
                .applicant("doctor")
                .subscribing("ward/#", NOW)
                .subscribing("ward/3/#", start)
                .subscribing("ward/+/ecg", NOW)
                .subscribing("ward/4/#", Instant.EPOCH));

    Provenance plain = bed.provenance(before);
    Provenance empty = new Provenance(false, false, true, "bed", plain.run(), 1, before, null);
    relay.refuses(BEFORE_RIGHT, out(doctor.keyId(), TOPIC, relay.store(bed, TOPIC, plain)));
    relay.refuses(BEFORE_RIGHT, out(doctor.keyId(), TOPIC, relay.store(bed, TOPIC, empty)));
    for (Provenance allowed :
        List.of(
            bed.provenance(start),
            bed.provenance(before, null, true, false),
            bed.provenance(before, null, false, true))) {
      assertDelivers(relay, doctor, TOPIC, relay.store(bed, TOPIC, allowed));
    }
  }

  @Test
  void aTopicKeepsItsOwnStartAndWhatWasNeverReadableStaysClosed() throws Exception {
    Instant first = NOW.minus(HOUR.multipliedBy(2));
    Instant freed = NOW.minus(HOUR);
    Client doctor =
        relay.admit(
            relay
                .applicant("doctor")
                .subscribing("ward/#", NOW)
                .topicStart("ward/3/hr/#", freed)
                .topicStart("ward/3/#", first));

    assertStartsAt(first, doctor, TOPIC);
    assertStartsAt(freed, doctor, "ward/3/hr/pay");
    assertStartsAt(NOW, doctor, "ward/4/ecg");
  }

  @Test
  void aTopicStartGivesNoRightAndBeatsNoDenyRule() throws Exception {
    Client doctor =
        relay.admit(
            relay
                .applicant("doctor")
                .subscribing("ward/3/#", NOW)
                .denied(Action.SUBSCRIBE, TOPIC)
                .topicStart("ward/#", Instant.EPOCH));

    for (String topic : List.of(TOPIC, "ward/4/ecg")) {
      byte[] retained = relay.store(bed, topic, bed.provenance(NOW, null, true, false));
      relay.refuses(NOT_AUTHORIZED, out(doctor.keyId(), topic, retained));
    }
  }

  private void assertStartsAt(Instant start, Client reader, String topic) throws Exception {
    byte[] earlier = relay.store(bed, topic, bed.provenance(start.minusMillis(1)));
    relay.refuses(BEFORE_RIGHT, out(reader.keyId(), topic, earlier));
    assertDelivers(relay, reader, topic, relay.store(bed, topic, bed.provenance(start)));
  }

  @Test
  void anExpiredMessageIsNotDeliveredEvenIfRetained() throws Exception {
    byte[] stored = relay.store(bed, TOPIC, bed.provenance(NOW, NOW.plus(HOUR), true, false));
    assertDelivers(relay, nurse, TOPIC, stored);
    relay.setTime(NOW.plus(HOUR));
    relay.refuses(MESSAGE_EXPIRED, out(nurse.keyId(), TOPIC, stored));
  }

  @Test
  void aMessageCannotBeDatedFarAhead() throws Exception {
    relay.store(bed, TOPIC, bed.provenance(NOW.plusSeconds(60)));
    relay.refuses(
        FROM_FUTURE, in(TOPIC, bed.seal(TOPIC, bed.provenance(NOW.plus(HOUR)), Client.CONTENT)));
  }

  @Test
  void aMessageIsDatedWithinItsGrant() throws Exception {
    Instant issued = NOW.minus(HOUR);
    Client pump =
        relay.admit(
            relay.applicant("pump").publishing("ward/#").from(issued).until(NOW.plusSeconds(50)));
    Instant earliest = issued.minusSeconds(60);

    relay.store(pump, TOPIC, pump.provenance(earliest));
    relay.refuses(
        RelayStatus.BACKDATED,
        in(TOPIC, pump.seal(TOPIC, pump.provenance(earliest.minusMillis(1)), Client.CONTENT)));
    relay.refuses(
        FROM_FUTURE,
        in(TOPIC, pump.seal(TOPIC, pump.provenance(NOW.plusSeconds(55)), Client.CONTENT)));
  }
}
