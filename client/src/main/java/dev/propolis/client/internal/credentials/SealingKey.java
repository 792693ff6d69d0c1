package dev.propolis.client.internal.credentials;

import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.grant.EnrolledRelay;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.sealed.EnvelopeOpener;
import dev.propolis.protocol.internal.sealed.EnvelopeSealer;
import dev.propolis.protocol.internal.sealed.Hello;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.wire.FormatException;

/** The secret of one hello, ready for both directions. */
public record SealingKey(Hello hello, EnvelopeSealer sealer, EnvelopeOpener opener) {
  public static SealingKey generate(SignedGrant grant, SigningKey holder, EnrolledRelay relay)
      throws FormatException {
    Secret secret = Secret.generate();
    Hello hello = Hello.create(grant, holder, relay.publicKey(), secret);
    return new SealingKey(
        hello, new EnvelopeSealer(hello.keyId(), secret, Leg.UP), new EnvelopeOpener(secret));
  }
}
