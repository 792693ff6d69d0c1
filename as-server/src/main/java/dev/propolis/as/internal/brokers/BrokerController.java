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
  private final BrokerStore store;
  private final DeviceStore devices;
  private final TeeEnrolment enrolment;

  BrokerController(
      Brokers brokers, BrokerStore store, DeviceStore devices, TeeEnrolment enrolment) {
    this.brokers = brokers;
    this.store = store;
    this.devices = devices;
    this.enrolment = enrolment;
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
    Members request = body.json().only("public_key", "back_end", "replace", "replace_device");
    EnrolledRelay relay = TeeKeys.relay(request.text("back_end"), request.text("public_key"));
    return Json.ok(
        toJson(
            enrolment.enrol(
                audience,
                relay,
                TeeEnrolment.Replacing.of(
                    request.flag("replace"), request.flag("replace_device")))));
  }

  @PutMapping("/{audience}/stream-key")
  ResponseEntity<byte[]> enrolStreamKey(
      @PathVariable String audience, @RequestAttribute Body body) {
    Members request = body.json().only("public_key", "replace");
    VerifyingKey key = TeeKeys.streamKey(request.text("public_key"));
    return Json.ok(toJson(enrolment.enrolStreamKey(audience, key, request.flag("replace"))));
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
    store.streamKey(broker.audience()).ifPresent(key -> json.put("stream_key", key.toString()));
    devices
        .pinned(broker.audience())
        .ifPresent(
            device ->
                json.putObject("device")
                    .put("public_key", device.key().toString())
                    .put("relay_version", device.relayVersion())
                    .put("stream_version", device.streamVersion()));
    devices
        .report(broker.audience())
        .ifPresent(
            report ->
                json.putObject("reported")
                    .put("device_key", report.deviceKey().toString())
                    .put("relay_key", report.relayKey().toString())
                    .put("back_end", report.kind().label())
                    .put("other_device", enrolment.reportsAnotherDevice(broker.audience())));
    broker.tlsKey().ifPresent(key -> json.putPOJO("tls_key", key.toJSONObject()));
    return json;
  }
}
