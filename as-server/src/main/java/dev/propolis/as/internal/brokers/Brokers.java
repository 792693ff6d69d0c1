package dev.propolis.as.internal.brokers;

import com.nimbusds.jose.jwk.JWK;
import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.secrets.IssuedSecret;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.EnrolledRelay;
import dev.propolis.protocol.internal.wire.Printable;
import java.time.Clock;
import java.util.Optional;
import org.springframework.stereotype.Service;

/** Registers brokers and enrols their relays. */
@Service
public class Brokers {

  public record Registration(IssuedSecret secret, Secret tokenKey) {}

  private final BrokerStore store;
  private final Ledger ledger;
  private final Clock clock;
  private final AuditLog audit;

  Brokers(BrokerStore store, Ledger ledger, Clock clock, AuditLog audit) {
    this.store = store;
    this.ledger = ledger;
    this.clock = clock;
    this.audit = audit;
  }

  public Registration register(String audience) {
    return ledger.commit(
        () -> {
          if (store.find(audience).isPresent()) {
            throw Refusal.conflict("The broker '" + audience + "' is already registered.");
          }
          Registration fresh = new Registration(IssuedSecret.generate(), Secret.generate());
          store.insert(audience, fresh.secret().hash(), fresh.tokenKey(), clock.instant());
          audit.change("broker_registered", audience, "Registered the broker " + audience);
          return fresh;
        });
  }

  Broker get(String audience) {
    return store
        .find(audience)
        .orElseThrow(
            () -> Refusal.notFound("There is no broker '" + Printable.of(audience) + "'."));
  }

  public Broker enrol(String audience, EnrolledRelay relay, boolean replace) {
    return ledger.commit(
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
            audit.change(
                "relay_enrolled",
                audience,
                "Enrolled the %s relay %s for the broker %s"
                    .formatted(relay.kind().label(), relay.publicKey(), audience));
          }
          return get(audience);
        });
  }

  Optional<VerifyingKey> streamKey(String audience) {
    return store.streamKey(audience);
  }

  public Broker enrolStreamKey(String audience, VerifyingKey key, boolean replace) {
    return ledger.commit(
        () -> {
          Broker known = get(audience);
          if (known.relay() == null) {
            throw Refusal.conflict(
                "The broker '" + audience + "' has no relay enrolled, which must come first.");
          }
          Optional<VerifyingKey> other = store.streamKey(audience).filter(old -> !old.equals(key));
          if (other.isPresent() && !replace) {
            throw Refusal.conflict(
                "The broker '"
                    + audience
                    + "' has another stream TA enrolled (key "
                    + other.get()
                    + "); replacing it must be asked for.");
          }
          store.setStreamKey(audience, key);
          audit.change(
              "stream_ta_enrolled",
              audience,
              "Enrolled the stream TA " + key + " for the broker " + audience);
          return known;
        });
  }

  Broker setTlsKey(String audience, JWK key) {
    return ledger.commit(
        () -> {
          store.setTlsKey(audience, key);
          audit.change(
              "tls_key_set", audience, "Set the TLS key of the broker " + Printable.of(audience));
          return get(audience);
        });
  }
}
