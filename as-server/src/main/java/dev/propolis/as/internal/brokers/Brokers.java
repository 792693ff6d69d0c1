package dev.propolis.as.internal.brokers;

import com.nimbusds.jose.jwk.JWK;
import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.secrets.IssuedSecret;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.wire.Printable;
import java.time.Clock;
import org.springframework.stereotype.Service;

/** Registers brokers. */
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

  public Broker get(String audience) {
    return store
        .find(audience)
        .orElseThrow(
            () -> Refusal.notFound("There is no broker '" + Printable.of(audience) + "'."));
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
