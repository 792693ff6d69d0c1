package dev.propolis.as.internal.brokers;

import com.nimbusds.jose.jwk.JWK;
import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Members;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.EnrolledRelay;
import dev.propolis.protocol.internal.wire.Base64Url;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ObjectNode;

/** The admin routes for brokers. */
@RestController
@RequestMapping("/admin/v1/brokers")
class BrokerController {
  private final Brokers brokers;

  BrokerController(Brokers brokers) {
    this.brokers = brokers;
  }

  @PostMapping
  ResponseEntity<byte[]> register(@RequestAttribute Body body) {
    String audience = body.json().only("audience").validName("audience");
    Brokers.Registration registration = brokers.register(audience);
    return Json.created(
        Json.object()
            .put("audience", audience)
            .put("secret", registration.secret().reveal())
            .put("token_key", Base64Url.encode(registration.tokenKey().reveal())));
  }

  @GetMapping("/{audience}")
  ResponseEntity<byte[]> show(@PathVariable String audience) {
    return Json.ok(toJson(brokers.get(audience)));
  }

  @PutMapping("/{audience}/tee")
  ResponseEntity<byte[]> enrol(@PathVariable String audience, @RequestAttribute Body body) {
    Members request = body.json().only("public_key", "back_end", "replace");
    EnrolledRelay relay = TeeKeys.relay(request.text("back_end"), request.text("public_key"));
    return Json.ok(toJson(brokers.enrol(audience, relay, request.flag("replace"))));
  }

  @PutMapping("/{audience}/stream-key")
  ResponseEntity<byte[]> enrolStreamKey(
      @PathVariable String audience, @RequestAttribute Body body) {
    Members request = body.json().only("public_key", "replace");
    VerifyingKey key = TeeKeys.streamKey(request.text("public_key"));
    return Json.ok(toJson(brokers.enrolStreamKey(audience, key, request.flag("replace"))));
  }

  @PutMapping("/{audience}/tls-key")
  ResponseEntity<byte[]> setTlsKey(@PathVariable String audience, @RequestAttribute Body body) {
    JWK key = TlsKeys.ofCertificate(body.json().only("certificate").text("certificate"));
    return Json.ok(toJson(brokers.setTlsKey(audience, key)));
  }

  private ObjectNode toJson(Broker broker) {
    ObjectNode json = Json.object().put("audience", broker.audience()).putNull("tee");
    EnrolledRelay relay = broker.relay();
    if (relay != null) {
      json.putObject("tee")
          .put("public_key", Base64Url.encode(relay.publicKey().toByteArray()))
          .put("back_end", relay.kind().label());
    }
    brokers.streamKey(broker.audience()).ifPresent(key -> json.put("stream_key", key.toString()));
    broker.tlsKey().ifPresent(key -> json.putPOJO("tls_key", key.toJSONObject()));
    return json;
  }
}
