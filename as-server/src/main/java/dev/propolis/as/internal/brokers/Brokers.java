package dev.propolis.as.internal.brokers;

import com.nimbusds.jose.jwk.JWK;
import dev.propolis.adminapi.internal.BrokerApi.AddedBroker;
import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.secrets.IssuedSecret;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Printable;
import org.springframework.stereotype.Service;

/** Registers brokers. */
@Service
public class Brokers {

  private final BrokerStore store;
  private final Ledger ledger;
  private final AuditLog audit;

  Brokers(BrokerStore store, Ledger ledger, AuditLog audit) {
    this.store = store;
    this.ledger = ledger;
    this.audit = audit;
  }

  public AddedBroker register(String audience) {
    return ledger.commit(
        now -> {
          if (store.find(audience).isPresent()) {
            throw Refusal.conflict("The broker '" + audience + "' is already registered.");
          }
          store.findSole().ifPresent(store::makeDefault);
          IssuedSecret secret = IssuedSecret.generate();
          Secret tokenKey = Secret.generate();
          store.insert(audience, secret.hash(), tokenKey, now);
          audit.change("broker_registered", audience, "Registered the broker " + audience);
          return new AddedBroker(
              audience,
              secret.forAnswer(),
              new dev.propolis.adminapi.internal.Secret(Base64Url.encode(tokenKey.reveal())));
        });
  }

  Broker setTlsKey(String audience, JWK key) {
    return ledger.commit(
        () -> {
          store.setTlsKey(audience, key);
          audit.change(
              "tls_key_set", audience, "Set the TLS key of the broker " + Printable.of(audience));
          return store.get(audience);
        });
  }
}
