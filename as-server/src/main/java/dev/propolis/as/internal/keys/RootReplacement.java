package dev.propolis.as.internal.keys;

import dev.propolis.adminapi.internal.KeyApi.NewRoot;
import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.brokers.BrokerStore;
import dev.propolis.as.internal.brokers.DeviceStore;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.policy.ClientStore;
import dev.propolis.as.internal.store.Ledger;
import org.springframework.stereotype.Service;

/** Replaces the root key, and in the same commit ends all that rests on the old one. */
@Service
class RootReplacement {

  private final KeyRing keys;
  private final SigningKeyStore store;
  private final BrokerStore brokers;
  private final DeviceStore devices;
  private final ClientStore clients;
  private final Ledger ledger;
  private final AuditLog audit;

  RootReplacement(
      KeyRing keys,
      SigningKeyStore store,
      BrokerStore brokers,
      DeviceStore devices,
      ClientStore clients,
      Ledger ledger,
      AuditLog audit) {
    this.keys = keys;
    this.store = store;
    this.brokers = brokers;
    this.devices = devices;
    this.clients = clients;
    this.ledger = ledger;
    this.audit = audit;
  }

  /** The caller names the old root, so that a repeated or misdirected request destroys nothing. */
  NewRoot replace(String oldRoot) {
    return ledger.commit(
        now -> {
          if (!keys.root().toString().equals(oldRoot)) {
            throw Refusal.conflict("That is not the present root key, so nothing is replaced.");
          }
          store.replaceAll(now);
          // A relay derives its keys from the root, and the old one obeys the old root.
          brokers.dropRelays();
          // Each device stays pinned, and endorses its new relay.
          devices.dropReports();
          // Brokers go on knowing the old token keys until they next fetch them.
          clients.endAllTokens(now);
          audit.change(
              "root_replaced",
              "keys",
              "Replaced the root key "
                  + oldRoot
                  + " with "
                  + keys.root()
                  + "; no relay is enrolled");
          return new NewRoot(keys.root().toString(), brokers.audiences());
        });
  }
}
