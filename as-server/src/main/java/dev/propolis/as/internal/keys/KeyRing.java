package dev.propolis.as.internal.keys;

import com.nimbusds.jose.jwk.JWKSet;
import dev.propolis.as.internal.keys.SigningKeyStore.Purpose;
import dev.propolis.as.internal.settings.Settings;
import dev.propolis.protocol.internal.ace.Jwks;
import dev.propolis.protocol.internal.ace.TokenSigner;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.CertifiedSigner;
import java.time.Clock;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Hands out signers and public keys. The private keys do not leave it. */
@Component
public final class KeyRing {
  private static final Logger LOG = LoggerFactory.getLogger(KeyRing.class);
  private static final Duration RENEWAL_MARGIN = Settings.MAX_TOKEN_LIFETIME.multipliedBy(3);
  private static final Duration CERTIFICATE_LIFETIME = Settings.MAX_TOKEN_LIFETIME.multipliedBy(7);

  private final Clock clock;
  private final SigningKey rootKey;
  private final SigningKey grantKey;
  private final VerifyingKey tokenVerifyingKey;
  private final TokenSigner tokenSigner;
  private CertifiedSigner grantSigner;

  KeyRing(SigningKeyStore store, Clock clock) {
    this.clock = clock;
    boolean generated = store.generateOnce();
    rootKey = store.newest(Purpose.ROOT);
    grantKey = store.newest(Purpose.GRANT);
    SigningKey tokenKey = store.newest(Purpose.TOKEN);
    tokenVerifyingKey = tokenKey.verifyingKey();
    tokenSigner = new TokenSigner(tokenKey);
    grantSigner = certify();
    LOG.info(
        "{} the keys; the public root key is {}",
        generated ? "Generated" : "Loaded",
        rootKey.verifyingKey());
  }

  public VerifyingKey root() {
    return rootKey.verifyingKey();
  }

  public TokenSigner tokenSigner() {
    return tokenSigner;
  }

  /** Returns a signer whose certificate outlasts, by days, any grant that is issued now. */
  public synchronized CertifiedSigner grantSigner() {
    if (clock.instant().plus(RENEWAL_MARGIN).isAfter(grantSigner.notAfter())) {
      grantSigner = certify();
    }
    return grantSigner;
  }

  JWKSet tokenVerifyingKeys() {
    return new JWKSet(Jwks.toJwk(tokenVerifyingKey));
  }

  private CertifiedSigner certify() {
    return CertifiedSigner.certify(rootKey, grantKey, clock.instant().plus(CERTIFICATE_LIFETIME));
  }
}
