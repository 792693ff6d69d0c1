package dev.propolis.adminapi.internal;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.propolis.adminapi.internal.Member.Name;
import dev.propolis.adminapi.internal.Member.PublicKey;
import dev.propolis.adminapi.internal.Member.Range;
import dev.propolis.protocol.internal.grant.TeeKind;
import dev.propolis.protocol.internal.wire.Printable;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Brokers, and the keys of their TEEs. */
public interface BrokerApi {
  record NewBroker(@Name String audience) {}

  record AddedBroker(@Name String audience, Secret secret, Secret tokenKey) {}

  /**
   * A broker with the keys that it has.
   *
   * @param tlsKey a JWK
   */
  record BrokerKeys(
      @Name String audience,
      @JsonInclude Optional<Relay> tee,
      @PublicKey Optional<String> streamKey,
      Optional<Device> device,
      Optional<Reported> reported,
      Optional<Map<String, Object>> tlsKey) {}

  record BrokerList(List<BrokerKeys> brokers) {}

  record Relay(@PublicKey String publicKey, TeeKind backEnd) {
    @Override
    public String toString() {
      return Printable.of(publicKey) + " (" + backEnd.label() + ")";
    }
  }

  /** The pinned device, and the highest versions that it has endorsed. */
  record Device(@PublicKey String publicKey, long relayVersion, long streamVersion) {}

  /**
   * The broker's latest endorsement, which its host may have made up.
   *
   * @param otherDevice it is by another TEE than the pinned or enrolled one
   */
  record Reported(
      @PublicKey String deviceKey,
      @PublicKey String relayKey,
      TeeKind backEnd,
      boolean otherDevice) {}

  /**
   * A relay to enrol.
   *
   * @param replaceDevice trust a key that the pinned device has not endorsed
   */
  record NewRelay(
      @PublicKey String publicKey, TeeKind backEnd, boolean replace, boolean replaceDevice) {}

  record NewStreamKey(@PublicKey String publicKey, boolean replace) {}

  /**
   * What a client's properties file says of a broker.
   *
   * @param brokerCa in PEM, the certificates that vouch for the broker
   * @param serverCa the same for the authorization server
   */
  record BrokerAddress(
      String host,
      @JsonProperty(required = true) @Range(min = 1, max = 65_535) int port,
      String brokerCa,
      String serverCa,
      boolean acceptDevelopmentTee) {}

  /** The CAs that vouch for a server, in PEM. */
  record TrustedCas(String certificates) {}

  /** A certificate in PEM. */
  record NewTlsKey(String certificate) {}
}
