package dev.propolis.client.internal;

import dev.propolis.client.PropolisException;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.grant.EnrolledRelay;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One answer of the authorization server.
 *
 * @param prover makes a proof of possession of the token's key
 * @param sealingKey null if the grant has no sealed topics, or no relay that this client accepts
 */
public record Credentials(
    String token,
    UnaryOperator<byte[]> prover,
    Grant grant,
    ServerTime time,
    @Nullable SealingKey sealingKey) {
  private static final Duration LONGEST_UNNOTICED_SLEEP = Duration.ofSeconds(5);

  boolean isLive() {
    return time.latest().isBefore(grant.expiresAt());
  }

  /** Whether this share of the lifetime has passed, or a sleep has put the time in doubt. */
  boolean isDueForRenewal(double shareOfLifetime) {
    long lifetime = Duration.between(grant.issuedAt(), grant.expiresAt()).toMillis();
    return time.latest().isAfter(grant.issuedAt().plusMillis((long) (shareOfLifetime * lifetime)))
        || time.timeAsleep().compareTo(LONGEST_UNNOTICED_SLEEP) > 0;
  }

  boolean mayReceiveSealed() {
    Policy policy = grant.policy();
    return policy.allowed().stream()
        .anyMatch(
            rule ->
                rule.action() == Action.SUBSCRIBE
                    && policy.touches(rule.filter(), ProtectionLevel.SEALED));
  }

  /** Returns the key for sealed topics, or throws an exception that says why there is none. */
  SealingKey requireSealingKey() {
    if (sealingKey != null) {
      return sealingKey;
    }
    EnrolledRelay relay = grant.relay();
    String cause =
        relay == null
            ? "the broker's TEE is not enrolled with the authorization server"
            : "the broker's TEE is a development one ("
                + relay.kind().label()
                + "), which this client is not set to accept";
    throw new PropolisException(
        PropolisException.Kind.PROTECTION_UNAVAILABLE, "the topic is sealed, but " + cause, null);
  }

  @Override
  public String toString() {
    return "Credentials[" + grant.principal() + "]";
  }
}
