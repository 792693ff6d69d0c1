package dev.propolis.as.internal.endorsement;

import dev.propolis.as.internal.brokers.TeeEnrolment;
import dev.propolis.as.internal.brokers.TeeReport;
import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Members;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.keys.KeyRing;
import dev.propolis.as.internal.limits.RateLimits;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.tee.Endorsement;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import java.security.Principal;
import java.util.Locale;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RestController;

/** The routes by which a broker brings its TEE's endorsement. */
@RestController
record EndorsementController(
    Challenges challenges, TeeEnrolment enrolment, KeyRing keys, Ledger ledger, RateLimits limits) {

  @PostMapping(Endorsement.CHALLENGE_PATH)
  ResponseEntity<byte[]> challenge(Principal broker) throws FormatException, NotAuthenticException {
    limits.chargeBroker(broker.getName());
    byte[] ticket = challenges.newTicket();
    return Json.ok(
        Json.object()
            .put("challenge", challenges.of(broker.getName(), ticket).publicKey().toString())
            .put("ticket", Base64Url.encode(ticket)));
  }

  @PostMapping(Endorsement.PATH)
  ResponseEntity<byte[]> endorse(Principal broker, @RequestAttribute Body body) {
    String audience = broker.getName();
    limits.chargeBroker(audience);
    Members request = body.json().only("ticket", "endorsement");
    // In one commit, so that neither the root nor the challenge's turn changes after the check.
    return Json.ok(
        ledger.commit(
            () -> {
              TeeReport report = TeeReport.of(verify(audience, request));
              return Json.object()
                  .put("status", enrolment.report(audience, report).name().toLowerCase(Locale.ROOT))
                  .put("device_key", report.deviceKey().toString())
                  .put("back_end", report.kind().label());
            }));
  }

  private Endorsement verify(String audience, Members request) {
    return Refusal.unlessMalformed(
        "The endorsement is refused",
        () ->
            challenges
                .of(audience, Base64Url.decode(request.text("ticket"), "ticket"))
                .verify(Base64Url.decode(request.text("endorsement"), "endorsement"), keys.root()));
  }
}
