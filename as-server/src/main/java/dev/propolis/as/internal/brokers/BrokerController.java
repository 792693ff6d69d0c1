package dev.propolis.as.internal.brokers;

import dev.propolis.adminapi.internal.BrokerApi.AddedBroker;
import dev.propolis.adminapi.internal.BrokerApi.BrokerAddress;
import dev.propolis.adminapi.internal.BrokerApi.BrokerKeys;
import dev.propolis.adminapi.internal.BrokerApi.BrokerList;
import dev.propolis.adminapi.internal.BrokerApi.NewBroker;
import dev.propolis.adminapi.internal.BrokerApi.NewRelay;
import dev.propolis.adminapi.internal.BrokerApi.NewStreamKey;
import dev.propolis.adminapi.internal.BrokerApi.NewTlsKey;
import dev.propolis.adminapi.internal.CommonApi.Changed;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.EnrolledRelay;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The admin routes for brokers. */
@RestController
@RequestMapping("/admin/v1/brokers")
record BrokerController(
    Brokers brokers,
    BrokerRemoval removal,
    BrokerStore store,
    TeeEnrolment enrolment,
    BrokerAddresses addresses) {

  /** Register a broker. */
  @PostMapping
  @ResponseStatus(HttpStatus.CREATED)
  AddedBroker addBroker(@RequestBody NewBroker request) {
    return brokers.register(request.audience());
  }

  /** List the brokers. */
  @GetMapping
  BrokerList listBrokers() {
    return new BrokerList(
        store.audiences().stream()
            .flatMap(audience -> store.find(audience).stream())
            .map(enrolment::keysOf)
            .toList());
  }

  /** Remove a broker that has no query. */
  @DeleteMapping("/{audience}")
  Changed removeBroker(@PathVariable String audience) {
    return new Changed(removal.remove(audience));
  }

  /** Show a broker. */
  @GetMapping("/{audience}")
  BrokerKeys getBroker(@PathVariable String audience) {
    return enrolment.keysOf(store.get(audience));
  }

  /** Enrol the relay's X25519 key. */
  @PutMapping("/{audience}/tee")
  BrokerKeys enrolRelay(@PathVariable String audience, @RequestBody NewRelay request) {
    EnrolledRelay relay = TeeKeys.relay(request.backEnd().label(), request.publicKey());
    return enrolment.keysOf(
        enrolment.enrol(
            audience,
            relay,
            TeeEnrolment.Replacing.of(request.replace(), request.replaceDevice())));
  }

  /** Enrol the stream TA's Ed25519 key. */
  @PutMapping("/{audience}/stream-key")
  BrokerKeys enrolStreamKey(@PathVariable String audience, @RequestBody NewStreamKey request) {
    VerifyingKey key = TeeKeys.streamKey(request.publicKey());
    return enrolment.keysOf(enrolment.enrolStreamKey(audience, key, request.replace()));
  }

  /** Register the key of the broker's TLS certificate. */
  @PutMapping("/{audience}/tls-key")
  BrokerKeys setTlsKey(@PathVariable String audience, @RequestBody NewTlsKey request) {
    return enrolment.keysOf(
        brokers.setTlsKey(audience, TlsKeys.ofCertificate(request.certificate())));
  }

  /** Say how clients reach a broker, for the files that the console gives. */
  @PutMapping("/{audience}/address")
  BrokerAddress setAddress(@PathVariable String audience, @RequestBody BrokerAddress request) {
    return addresses.set(audience, request);
  }
}
