package dev.propolis.as.internal.offers;

import dev.propolis.as.internal.credentials.ClientLogin;
import dev.propolis.as.internal.credentials.ClientLogins;
import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.policy.Evaluator;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.e2e.OfferRenewal;
import dev.propolis.protocol.internal.e2e.VerifiedOffer;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.wire.Base64Url;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The route on which publishers have offers renewed, and subscribers say which is their latest. */
@RestController
record OfferController(
    OfferRenewer renewer, ClientLogins logins, Evaluator evaluator, Ledger ledger) {
  /** An answer takes no further renewal once it has this many characters. */
  private static final int FULL_ANSWER = 64 * 1024;

  @PostMapping(OfferRenewal.PATH)
  ResponseEntity<byte[]> renew(
      @AuthenticationPrincipal ClientLogin login, @RequestAttribute Body body) {
    List<String> texts = body.json().texts("offers");
    if (texts.size() > OfferRenewal.MAX_PER_REQUEST) {
      throw Refusal.invalidRequest(
          "A request can have " + OfferRenewal.MAX_PER_REQUEST + " offers.");
    }
    List<Optional<VerifiedOffer>> offers =
        texts.stream().map(OfferController::parse).map(renewer::verify).toList();
    return Json.ok(ledger.commit(now -> answer(login, offers, now)));
  }

  private ObjectNode answer(ClientLogin login, List<Optional<VerifiedOffer>> offers, Instant now) {
    logins.confirm(login);
    Policy policy = evaluator.policyOf(login.getName(), now);
    ObjectNode answer = Json.object();
    ArrayNode list = answer.putArray("offers");
    for (int index = 0, size = 0; index < offers.size() && size < FULL_ANSWER; index++) {
      Map<String, Object> renewal =
          offers
              .get(index)
              .map(offer -> renewer.renew(offer, login.getName(), policy, now))
              .orElse(OfferRenewal.REFUSED)
              .toJson();
      list.addPOJO(renewal);
      size += renewal.toString().length();
    }
    return answer;
  }

  private static Offer parse(String text) {
    return Refusal.unlessMalformed(
        "An offer is refused", () -> Offer.parse(Base64Url.decode(text, "offer")));
  }
}
