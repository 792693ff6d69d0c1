package dev.propolis.client.internal.credentials;

import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.Verified;
import dev.propolis.protocol.internal.grant.EnrolledRelay;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.sealed.EnvelopeOpener;
import dev.propolis.protocol.internal.sealed.EnvelopeSealer;
import dev.propolis.protocol.internal.sealed.Hello;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.wire.FormatException;
import org.jspecify.annotations.Nullable;

/** The secret of one hello, ready for both directions. */
public record SealingKey(Hello hello, EnvelopeSealer sealer, EnvelopeOpener opener) {
  /**
   * Returns null if the grant has no sealed topics, or {@code sealing} rules its relay out. The
   * secret goes to the relay that the grant names, so the grant must be verified.
   */
  public static @Nullable SealingKey generate(
      SignedGrant signed, Verified<Grant> grant, SigningKey holder, Sealing sealing)
      throws FormatException {
    EnrolledRelay relay = grant.get().relay();
    boolean hasSealedTopics =
        grant.get().policy().protections().stream()
            .anyMatch(protection -> protection.level() == ProtectionLevel.SEALED);
    if (!hasSealedTopics || relay == null || sealing.obstacle(relay).isPresent()) {
      return null;
    }
    Secret secret = Secret.generate();
    Hello hello = Hello.create(signed, holder, relay.publicKey(), secret);
    return new SealingKey(
        hello, new EnvelopeSealer(hello.keyId(), secret, Leg.UP), new EnvelopeOpener(secret));
  }
}
