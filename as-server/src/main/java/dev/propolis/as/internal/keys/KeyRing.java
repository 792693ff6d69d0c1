package dev.propolis.as.internal.keys;

import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.keys.SigningKeyStore.Purpose;
import dev.propolis.as.internal.settings.Settings;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.ace.Jwks;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.ace.TokenSigner;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.CertifiedSigner;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Hands out signers and public keys. The private keys do not leave it. */
@Component
public final class KeyRing {
  private static final Logger LOG = LoggerFactory.getLogger(KeyRing.class);
  private static final Duration RENEWAL_MARGIN = Settings.MAX_TOKEN_LIFETIME.multipliedBy(3);
  private static final Duration CERTIFICATE_LIFETIME = Settings.MAX_TOKEN_LIFETIME.multipliedBy(7);

  /** A signer of grants, with the root that has certified it. */
  public record GrantKeys(CertifiedSigner signer, VerifyingKey root) {}

  private record Signers(int generation, TokenSigner token, GrantKeys grant) {}

  private final SigningKeyStore store;
  private final Ledger ledger;
  private final Clock clock;
  private volatile Signers signers;
  private final AuditLog audit;

  KeyRing(SigningKeyStore store, Ledger ledger, Clock clock, AuditLog audit) {
    this.store = store;
    this.ledger = ledger;
    this.clock = clock;
    boolean generated = store.generateOnce();
    signers = load(store.activeGeneration(Purpose.TOKEN));
    LOG.info(
        "{} the keys; the public root key is {}",
        generated ? "Generated" : "Loaded",
        signers.grant().root());
    this.audit = audit;
  }

  public VerifyingKey root() {
    return store.active(Purpose.ROOT).verifyingKey();
  }

  /** Belongs inside {@link Ledger#commit}, so that no rotation can miss this token's expiry. */
  public String signToken(TokenClaims claims, Secret brokerKey) throws FormatException {
    store.recordToken(claims.expiresAt());
    return signers().token().sign(claims, brokerKey);
  }

  /** Returns a signer whose certificate outlasts, by days, any grant that is issued now. */
  public GrantKeys grantKeys() {
    return signers().grant();
  }

  /** Finds one of the keys that {@code /jwks} lists. */
  public Optional<VerifyingKey> tokenKey(String id) {
    return tokenKey(id, clock.instant());
  }

  /** Also finds a retired key whose tokens have all expired. */
  public Optional<VerifyingKey> presentOrPastTokenKey(String id) {
    return tokenKey(id, Instant.EPOCH);
  }

  private Optional<VerifyingKey> tokenKey(String id, Instant publishedAt) {
    return store.publishedTokenKeys(publishedAt).stream()
        .filter(key -> Jwks.toJwk(key).getKeyID().equals(id))
        .findFirst();
  }

  JWKSet tokenVerifyingKeys() {
    return new JWKSet(
        store.publishedTokenKeys(clock.instant()).stream().<JWK>map(Jwks::toJwk).toList());
  }

  /** Returns until when a retired token key stays published, if one does. */
  Optional<Instant> rotate() {
    return ledger.commit(
        now -> {
          Optional<Instant> overlapEnd = store.rotate(now);
          audit.change("keys_rotated", "keys", "Rotated the token and grant keys");
          return overlapEnd;
        });
  }

  /**
   * Follows the database, so that a rotation counts exactly when it is committed. It takes no lock:
   * one thread could hold that while it waits for a connection, and another the ledger.
   */
  private Signers signers() {
    Signers known = signers;
    int generation = store.activeGeneration(Purpose.TOKEN);
    if (generation != known.generation()
        || clock.instant().plus(RENEWAL_MARGIN).isAfter(known.grant().signer().notAfter())) {
      known = load(generation);
      signers = known;
    }
    return known;
  }

  private Signers load(int generation) {
    // The root is read first, so that a new root never certifies a grant key from before it.
    SigningKey root = store.active(Purpose.ROOT);
    CertifiedSigner grant =
        CertifiedSigner.certify(
            root, store.active(Purpose.GRANT), clock.instant().plus(CERTIFICATE_LIFETIME));
    return new Signers(
        generation,
        new TokenSigner(store.active(Purpose.TOKEN)),
        new GrantKeys(grant, root.verifyingKey()));
  }
}
