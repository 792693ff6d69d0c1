package dev.propolis.as.internal.brokers;

import com.nimbusds.jose.jwk.JWK;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.secrets.IssuedSecret;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.EnrolledRelay;
import dev.propolis.protocol.internal.wire.Printable;
import java.time.Clock;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Service;

/** Registers brokers and enrols their relays. */
@Service
class Brokers {
  private static final Logger LOG = LoggerFactory.getLogger(Brokers.class);

  record Registration(IssuedSecret secret, Secret tokenKey) {}

  private final BrokerStore store;
  private final Ledger ledger;
  private final Clock clock;

  Brokers(BrokerStore store, Ledger ledger, Clock clock) {
    this.store = store;
    this.ledger = ledger;
    this.clock = clock;
  }

  Registration register(String audience) {
    Registration registration =
        ledger.commit(
            () -> {
              if (store.find(audience).isPresent()) {
                throw Refusal.conflict("The broker '" + audience + "' is already registered.");
              }
              Registration fresh = new Registration(IssuedSecret.generate(), Secret.generate());
              store.insert(audience, fresh.secret().hash(), fresh.tokenKey(), clock.instant());
              return fresh;
            });
    LOG.info("Registered the broker {}", audience);
    return registration;
  }

  Broker get(String audience) {
    return store
        .find(audience)
        .orElseThrow(
            () -> Refusal.notFound("There is no broker '" + Printable.of(audience) + "'."));
  }

  Broker enrol(String audience, EnrolledRelay relay, boolean replace) {
    Broker broker =
        ledger.commit(
            () -> {
              EnrolledRelay current = get(audience).relay();
              if (!relay.equals(current)) {
                if (current != null && !replace) {
                  throw Refusal.conflict(
                      "The broker '"
                          + audience
                          + "' has another TEE enrolled ("
                          + current.kind().label()
                          + ", key "
                          + current.publicKey()
                          + "); replacing it must be asked for.");
                }
                store.setRelay(audience, relay, clock.instant());
              }
              return get(audience);
            });
    LOG.info(
        "The broker {} has the {} relay {}",
        broker.audience(),
        relay.kind().label(),
        relay.publicKey());
    return broker;
  }

  Optional<VerifyingKey> streamKey(String audience) {
    return store.streamKey(audience);
  }

  Broker enrolStreamKey(String audience, VerifyingKey key, boolean replace) {
    Broker broker =
        ledger.commit(
            () -> {
              Broker known = get(audience);
              if (known.relay() == null) {
                throw Refusal.conflict(
                    "The broker '" + audience + "' has no relay enrolled, which must come first.");
              }
              Optional<VerifyingKey> other =
                  store.streamKey(audience).filter(old -> !old.equals(key));
              if (other.isPresent() && !replace) {
                throw Refusal.conflict(
                    "The broker '"
                        + audience
                        + "' has another stream TA enrolled (key "
                        + other.get()
                        + "); replacing it must be asked for.");
              }
              store.setStreamKey(audience, key);
              return known;
            });
    LOG.info("The broker {} has the stream TA {}", broker.audience(), key);
    return broker;
  }

  Broker setTlsKey(String audience, JWK key) {
    Broker broker =
        ledger.commit(
            () -> {
              store.setTlsKey(audience, key);
              return get(audience);
            });
    LOG.info("Set the TLS key of the broker {}", broker.audience());
    return broker;
  }
}
