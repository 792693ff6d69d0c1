package dev.propolis.it.ta;

import static dev.propolis.it.ta.Authority.EXPIRY;
import static dev.propolis.it.ta.Authority.NOW;
import static dev.propolis.it.ta.Tampering.concat;
import static dev.propolis.it.ta.Tampering.flip;
import static dev.propolis.it.ta.Tampering.hex;
import static dev.propolis.it.ta.Tampering.overwrite;
import static dev.propolis.it.ta.Tampering.resign;
import static dev.propolis.protocol.internal.sealed.RelayOperation.hello;
import static dev.propolis.protocol.internal.sealed.RelayOperation.in;
import static dev.propolis.protocol.internal.sealed.RelayOperation.out;
import static dev.propolis.protocol.internal.sealed.RelayOperation.timeNonce;
import static dev.propolis.protocol.internal.sealed.RelayOperation.timeSet;
import static dev.propolis.protocol.internal.sealed.RelayStatus.BAD_SIGNATURE;
import static dev.propolis.protocol.internal.sealed.RelayStatus.GRANT_EXPIRED;
import static dev.propolis.protocol.internal.sealed.RelayStatus.MALFORMED;
import static dev.propolis.protocol.internal.sealed.RelayStatus.NO_TIME;
import static dev.propolis.protocol.internal.sealed.RelayStatus.STALE_NONCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.protocol.internal.sealed.RelayBatch;
import dev.propolis.tee.TeeSession;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The relay's clock, against a host that replays, delays and forges time answers. */
class TimeContract extends RelayFixture {
  @Test
  void aNewInstanceDeniesEverythingUntilItHasTheTime() throws Exception {
    byte[] stored = relay.store(bed, TOPIC);
    Relay fresh = Relay.withoutTime(tee, authority);
    fresh.refuses(STALE_NONCE, timeSet(authority.timeAnswer(new byte[32], NOW)));
    fresh.ok(timeNonce());
    fresh.refuses(STALE_NONCE, timeSet(authority.timeAnswer(relay.ok(timeNonce()), NOW)));

    fresh.refuses(NO_TIME, hello(bed.hello()));
    fresh.refuses(NO_TIME, in(TOPIC, bed.seal(TOPIC)));
    fresh.refuses(NO_TIME, out(nurse.keyId(), TOPIC, stored));
  }

  @Test
  void anOldAnswerCannotWindTheClockBack() throws Exception {
    byte[] used = authority.timeAnswer(relay.ok(timeNonce()), NOW);
    relay.ok(timeSet(used));
    relay.refuses(STALE_NONCE, timeSet(used));
    byte[] withheld = authority.timeAnswer(relay.ok(timeNonce()), NOW);
    relay.setTime(EXPIRY);

    relay.refuses(STALE_NONCE, timeSet(withheld));
    relay.ok(timeNonce());
    relay.refuses(STALE_NONCE, timeSet(withheld));
    relay.refuses(GRANT_EXPIRED, in(TOPIC, bed.seal(TOPIC)));
  }

  @Test
  void delayingAnAnswerPutsTheClockAheadAndAPromptOneMendsIt() throws Exception {
    byte[] answer = authority.timeAnswer(relay.ok(timeNonce()), EXPIRY.minusMillis(100));
    Thread.sleep(200); // A lower bound: a slow machine only moves the clock further.
    relay.ok(timeSet(answer));
    relay.refuses(GRANT_EXPIRED, in(TOPIC, bed.seal(TOPIC)));

    relay.setTime(NOW);
    assertStillRelays();
  }

  @Test
  void aForgedAnswerIsRefusedAndLeavesTheNoncePending() throws Exception {
    byte[] nonce = relay.ok(timeNonce());
    byte[] answer = authority.timeAnswer(nonce, EXPIRY);
    byte[] otherRoot = Authority.create().timeAnswer(nonce, EXPIRY);

    relay.refuses(BAD_SIGNATURE, timeSet(otherRoot));
    relay.refuses(BAD_SIGNATURE, timeSet(otherRoot)); // A refused certificate is not remembered.
    relay.refuses(BAD_SIGNATURE, timeSet(resign(answer, bed.key)));
    relay.refuses(BAD_SIGNATURE, timeSet(flip(answer, -65)));
    relay.refuses(
        BAD_SIGNATURE,
        timeSet(authority.timeAnswer(nonce, Authority.CERTIFICATE_END.plusMillis(1))));
    relay.refuses(MALFORMED, timeSet(concat(answer, new byte[1])));
    relay.refuses(
        MALFORMED, timeSet(resign(overwrite(answer, -72, hex("80")), authority.signingKey())));
    assertStillRelays();
    relay.ok(timeSet(authority.timeAnswer(nonce, Authority.CERTIFICATE_END)));
  }

  @Test
  void aRootKeyOffTheCurveVerifiesNothing() throws Exception {
    TeeSession session =
        tee.open(RelayBatch.TA_UUID, hex(Tampering.ED25519_KEY_OFF_THE_CURVE), 1024);
    byte[] request = Requests.toRelay(List.of(timeSet(authority.timeAnswer(new byte[32], NOW))));
    byte[] response = session.invoke(RelayBatch.COMMAND, request);
    assertThat(RelayBatch.parseResponse(response, 1).get(0).status()).isEqualTo(BAD_SIGNATURE);
  }
}
