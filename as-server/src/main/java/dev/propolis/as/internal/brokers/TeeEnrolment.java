package dev.propolis.as.internal.brokers;

import com.nimbusds.jose.jwk.JWK;
import dev.propolis.adminapi.internal.BrokerApi.BrokerKeys;
import dev.propolis.adminapi.internal.BrokerApi.Device;
import dev.propolis.adminapi.internal.BrokerApi.Relay;
import dev.propolis.adminapi.internal.BrokerApi.Reported;
import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.EnrolledRelay;
import dev.propolis.protocol.internal.grant.TeeKind;
import java.time.Clock;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/**
 * Decides which TAs a broker's clients and queries trust. The operator names a relay once. That
 * relay's endorsement pins the device, and from then on only the device's endorsements, or the
 * operator's replacing the device, bring in a key.
 */
@Service
public class TeeEnrolment {
  /** How much of what is enrolled the operator has asked to overwrite. */
  public enum Replacing {
    NOTHING,
    RELAY,
    DEVICE;

    public static Replacing of(boolean relay, boolean device) {
      if (device) {
        return DEVICE;
      }
      return relay ? RELAY : NOTHING;
    }
  }

  /** What a report has come to. */
  public enum Outcome {
    ENROLLED,
    NOT_ENROLLED,
    OTHER_DEVICE
  }

  private final BrokerStore store;
  private final DeviceStore devices;
  private final Ledger ledger;
  private final Clock clock;
  private final AuditLog audit;

  TeeEnrolment(BrokerStore store, DeviceStore devices, Ledger ledger, Clock clock, AuditLog audit) {

    this.store = store;
    this.devices = devices;
    this.ledger = ledger;
    this.clock = clock;
    this.audit = audit;
  }

  /** Takes the operator's word for a relay. */
  public Broker enrol(String audience, EnrolledRelay relay, Replacing replacing) {
    return ledger.commit(
        () -> {
          EnrolledRelay current = store.get(audience).relay();
          if (!relay.equals(current)) {
            change(audience, current, relay, replacing);
          }
          return store.get(audience);
        });
  }

  /**
   * Takes the operator's word for a stream TA, which counts only on a development TEE that has
   * never endorsed anything.
   */
  public Broker enrolStreamKey(String audience, VerifyingKey key, boolean replace) {
    return ledger.commit(
        () -> {
          Broker broker = store.get(audience);
          EnrolledRelay relay = broker.relay();
          if (relay == null) {
            throw conflict(audience, "has no relay enrolled, which must come first.");
          }
          Optional<VerifyingKey> current = store.streamKey(audience);
          if (current.equals(Optional.of(key))) {
            return broker;
          }
          if (!relay.kind().isDevelopment() || devices.pinned(audience).isPresent()) {
            throw conflict(
                audience,
                "has a TEE that enrols its own stream TA when the broker starts, and it has not endorsed this key.");
          }
          if (current.isPresent() && !replace) {
            throw conflict(
                audience,
                "has another stream TA enrolled (key "
                    + current.get()
                    + "); replacing it must be asked for.");
          }
          setStreamKey(audience, key);
          return broker;
        });
  }

  /** Takes a TEE's word for itself. Belongs inside {@link Ledger#commit}. */
  public Outcome report(String audience, TeeReport report) {
    devices.setReport(audience, report);
    Optional<TeeKind> trusted = trustedKind(audience);
    if (trusted.isEmpty()) {
      return Outcome.NOT_ENROLLED;
    }
    if (!isByTrustedDevice(audience, report)) {
      audit.refusal(
          "endorsement_refused",
          "other_device",
          Map.of("audience", audience, "device_key", report.deviceKey().toString()));
      return Outcome.OTHER_DEVICE;
    }
    adopt(audience, report, report.kindIfStated(trusted.get()));
    return Outcome.ENROLLED;
  }

  public BrokerKeys keysOf(Broker broker) {
    String audience = broker.audience();
    return new BrokerKeys(
        audience,
        Optional.ofNullable(broker.relay())
            .map(relay -> new Relay(relay.publicKey().toString(), relay.kind())),
        store.streamKey(audience).map(VerifyingKey::toString),
        devices
            .pinned(audience)
            .map(pin -> new Device(pin.key().toString(), pin.relayVersion(), pin.streamVersion())),
        devices
            .report(audience)
            .map(
                report ->
                    new Reported(
                        report.deviceKey().toString(),
                        report.relayKey().toString(),
                        report.kind(),
                        reportsAnotherDevice(audience))),
        broker.tlsKey().map(JWK::toJSONObject));
  }

  /** Whether the broker's latest endorsement is by another TEE than the one that is trusted. */
  private boolean reportsAnotherDevice(String audience) {
    return trustedKind(audience).isPresent()
        && devices
            .report(audience)
            .filter(report -> !isByTrustedDevice(audience, report))
            .isPresent();
  }

  /** A device stays pinned while a new root key leaves the broker without a relay. */
  private Optional<TeeKind> trustedKind(String audience) {
    return devices
        .pinned(audience)
        .map(PinnedDevice::kind)
        .or(() -> Optional.ofNullable(store.get(audience).relay()).map(EnrolledRelay::kind));
  }

  private boolean isByTrustedDevice(String audience, TeeReport report) {
    EnrolledRelay relay = store.get(audience).relay();
    return devices
        .pinned(audience)
        .map(pinned -> pinned.key().equals(report.deviceKey()))
        .orElse(relay != null && relay.publicKey().equals(report.relayKey()));
  }

  private void change(
      String audience, @Nullable EnrolledRelay current, EnrolledRelay relay, Replacing replacing) {
    Optional<TeeReport> proof =
        devices.report(audience).filter(report -> report.relayKey().equals(relay.publicKey()));
    Optional<PinnedDevice> pinned = devices.pinned(audience);
    boolean isSameDevice =
        (pinned.isPresent() && proof.isPresent())
            ? pinned.get().key().equals(proof.get().deviceKey())
            : (current != null && current.publicKey().equals(relay.publicKey()));
    Optional<TeeKind> before = trustedKind(audience);

    checkBackEnd(audience, relay.kind(), proof);
    if (before.isPresent() && replacing != Replacing.DEVICE) {
      boolean isProduction = !relay.kind().isDevelopment();
      if (!isSameDevice && (pinned.isPresent() || isProduction || !before.get().isDevelopment())) {
        throw conflict(
            audience,
            "has a device that has not endorsed this key. Unless you have changed the board yourself, the broker's host may be offering a key of its own, to read sealed topics. Only replacing the device enrols it.");
      }
      if (isProduction && before.get().isDevelopment()) {
        throw conflict(
            audience,
            "has used this device for development, so its host may know the keys, which no new build changes. Only replacing the device enrols it for production.");
      }
      if (current != null && replacing == Replacing.NOTHING) {
        throw conflict(
            audience,
            "has another TEE enrolled (%s, key %s); replacing it must be asked for."
                .formatted(current.kind().label(), current.publicKey()));
      }
    }

    if (before.isPresent() && !isSameDevice) {
      devices.unpin(audience);
      audit.change(
          "device_replaced", audience, "Replaced the TEE's device of the broker " + audience);
    }
    if (proof.isPresent()) {
      adopt(audience, proof.get(), relay.kind());
    } else {
      setRelay(audience, relay);
      devices
          .pinned(audience)
          .ifPresent(
              kept ->
                  devices.pin(
                      audience,
                      new PinnedDevice(
                          kept.key(), relay.kind(), kept.relayVersion(), kept.streamVersion())));
    }
  }

  /** A development TEE promises nothing, so it may be enrolled before its broker has started. */
  private static void checkBackEnd(String audience, TeeKind stated, Optional<TeeReport> proof) {
    if (proof.isEmpty() && !stated.isDevelopment()) {
      throw conflict(
          audience,
          "has not shown that this key is a production relay's. Check the key, and start the broker with this release's extension and TAs.");
    }
    if (proof.isPresent() && proof.get().kindIfStated(stated) != stated) {
      throw conflict(
          audience,
          "has TAs that were built as %s, so they cannot be enrolled as %s."
              .formatted(proof.get().kind().label(), stated.label()));
    }
  }

  private void adopt(String audience, TeeReport report, TeeKind kind) {
    Optional<PinnedDevice> pinned = devices.pinned(audience);
    int streamVersion = pinned.map(PinnedDevice::streamVersion).orElse(0);
    checkVersion(
        audience, "relay", report.relayVersion(), pinned.map(PinnedDevice::relayVersion).orElse(0));
    if (report.streamKey().isPresent()) {
      checkVersion(audience, "stream TA", report.streamVersion(), streamVersion);
      streamVersion = report.streamVersion();
    }
    devices.pin(
        audience, new PinnedDevice(report.deviceKey(), kind, report.relayVersion(), streamVersion));
    if (pinned.isEmpty()) {
      audit.change(
          "device_pinned",
          audience,
          "Pinned the device " + report.deviceKey() + " for the broker " + audience);
    }
    setRelay(audience, new EnrolledRelay(kind, report.relayKey()));
    report
        .streamKey()
        .filter(key -> !store.streamKey(audience).equals(Optional.of(key)))
        .ifPresent(key -> setStreamKey(audience, key));
  }

  private static void checkVersion(String audience, String ta, int version, int highest) {
    if (version < highest) {
      throw conflict(
          audience,
          "runs version %d of the %s, and has run version %d.".formatted(version, ta, highest));
    }
  }

  private void setRelay(String audience, EnrolledRelay relay) {
    if (!relay.equals(store.get(audience).relay())) {
      store.setRelay(audience, relay, clock.instant());
      audit.change(
          "relay_enrolled",
          audience,
          "Enrolled the %s relay %s for the broker %s"
              .formatted(relay.kind().label(), relay.publicKey(), audience));
    }
  }

  private void setStreamKey(String audience, VerifyingKey key) {
    store.setStreamKey(audience, key);
    audit.change(
        "stream_ta_enrolled",
        audience,
        "Enrolled the stream TA " + key + " for the broker " + audience);
  }

  private static Refusal conflict(String audience, String predicate) {
    return Refusal.conflict("The broker '" + audience + "' " + predicate);
  }
}
