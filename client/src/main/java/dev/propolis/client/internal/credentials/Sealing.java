package dev.propolis.client.internal.credentials;

import dev.propolis.protocol.internal.grant.EnrolledRelay;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Whether, and through which kinds of TEE, a client uses sealed topics. */
public enum Sealing {
  ANY_TEE,
  PRODUCTION_TEE,
  NOT_IN_MQTT_311;

  public static Sealing of(boolean mqtt311, boolean acceptDevelopmentTee) {
    if (mqtt311) {
      return NOT_IN_MQTT_311;
    }
    return acceptDevelopmentTee ? ANY_TEE : PRODUCTION_TEE;
  }

  /** Returns, in words, what stands against sealing through this relay. */
  public Optional<String> obstacle(@Nullable EnrolledRelay relay) {
    if (this == NOT_IN_MQTT_311) {
      return Optional.of("this client speaks MQTT 3.1.1, and sealed topics need MQTT 5");
    } else if (relay == null) {
      return Optional.of("the broker's TEE is not enrolled with the authorization server");
    } else if (this == PRODUCTION_TEE && relay.kind().isDevelopment()) {
      return Optional.of(
          "the broker's TEE is a development one ("
              + relay.kind().label()
              + "), which this client is not set to accept");
    }
    return Optional.empty();
  }
}
