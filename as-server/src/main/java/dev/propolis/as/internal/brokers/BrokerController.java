package dev.propolis.as.internal.brokers;

import com.nimbusds.jose.jwk.JWK;
import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Members;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.EnrolledRelay;
import dev.propolis.protocol.internal.grant.TeeKind;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.bouncycastle.math.ec.rfc7748.X25519;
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
    EnrolledRelay relay =
        new EnrolledRelay(backEnd(request.text("back_end")), relayKey(request.text("public_key")));
    return Json.ok(toJson(brokers.enrol(audience, relay, request.flag("replace"))));
  }

  @PutMapping("/{audience}/stream-key")
  ResponseEntity<byte[]> enrolStreamKey(
      @PathVariable String audience, @RequestAttribute Body body) {
    Members request = body.json().only("public_key", "replace");
    VerifyingKey key;
    try {
      key = VerifyingKey.of(Base64Url.decode(request.text("public_key"), "public key"));
    } catch (FormatException e) {
      throw Refusal.invalidRequest(
          "The public key must be a valid Ed25519 key of 32 bytes, in base64url.");
    }
    return Json.ok(toJson(brokers.enrolStreamKey(audience, key, request.flag("replace"))));
  }

  @PutMapping("/{audience}/tls-key")
  ResponseEntity<byte[]> setTlsKey(@PathVariable String audience, @RequestAttribute Body body) {
    JWK key = TlsKeys.ofCertificate(body.json().only("certificate").text("certificate"));
    return Json.ok(toJson(brokers.setTlsKey(audience, key)));
  }

  private static TeeKind backEnd(String label) {
    return TeeKind.ofLabel(label)
        .orElseThrow(
            () ->
                Refusal.invalidRequest(
                    "The back end must be one of "
                        + Arrays.stream(TeeKind.values())
                            .map(TeeKind::label)
                            .collect(Collectors.joining(", "))
                        + "."));
  }

  private static Bytes relayKey(String text) {
    try {
      byte[] key = Base64Url.decode(text, "public key");
      if (key.length == EnrolledRelay.KEY_SIZE && !hasSmallOrder(key)) {
        return Bytes.copyOf(key);
      }
    } catch (FormatException e) {
      // Reported below.
    }
    throw Refusal.invalidRequest(
        "The public key must be a valid X25519 key of 32 bytes, in base64url.");
  }

  /** Such a point gives every sender the all-zero shared secret (RFC 7748 section 6.1). */
  private static boolean hasSmallOrder(byte[] point) {
    return !X25519.calculateAgreement(
        Entropy.bytes(X25519.SCALAR_SIZE), 0, point, 0, new byte[X25519.POINT_SIZE], 0);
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
