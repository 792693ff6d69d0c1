package dev.propolis.client.internal.credentials;

import static java.util.Objects.requireNonNull;

import dev.propolis.client.PropolisException;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Names;
import java.time.Duration;
import java.time.Instant;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One answer of the authorization server or, without one, the client's own policy for a while.
 *
 * @param access null without an authorization server
 * @param sealingKey null if the grant has no sealed topics, or {@code sealing} rules them out
 */
public record Credentials(
    @Nullable AccessToken access,
    Grant grant,
    ServerTime time,
    Sealing sealing,
    @Nullable SealingKey sealingKey,
    PeerSetup peers) {
  public String token() {
    return requireNonNull(access).value();
  }

  public String clientId(String suffix) {
    return Names.inClientId(grant.principal()) + suffix;
  }

  /** Returns what makes a proof of possession of the token's key. */
  public UnaryOperator<byte[]> prover() {
    return requireNonNull(access).key()::prove;
  }

  public boolean isLive() {
    return time.latest().isBefore(expiresAt());
  }

  /** Returns when this share of the lifetime has passed. */
  public Instant after(double shareOfLifetime) {
    long lifetime = Duration.between(grant.issuedAt(), expiresAt()).toMillis();
    return grant.issuedAt().plusMillis((long) (shareOfLifetime * lifetime));
  }

  private Instant expiresAt() {
    if (access == null) {
      return grant.expiresAt();
    }
    Instant tokenEnd = grant.issuedAt().plus(access.lifetime());
    return tokenEnd.isBefore(grant.expiresAt()) ? tokenEnd : grant.expiresAt();
  }

  public boolean maySubscribe() {
    return grant.policy().allowed().stream().anyMatch(rule -> rule.action() == Action.SUBSCRIBE);
  }

  public boolean mayReceiveSealed() {
    return grant.policy().reaches(Action.SUBSCRIBE, ProtectionLevel.SEALED);
  }

  /** Returns the key for sealed topics, or throws an exception that says why there is none. */
  public SealingKey requireSealingKey() {
    if (sealingKey != null) {
      return sealingKey;
    }
    String cause = sealing.obstacle(grant.relay()).orElse("the grant does not say so");
    throw new PropolisException(
        PropolisException.Kind.PROTECTION_UNAVAILABLE, "the topic is sealed, but " + cause, null);
  }

  @Override
  public String toString() {
    return "Credentials[" + grant.principal() + "]";
  }
}
