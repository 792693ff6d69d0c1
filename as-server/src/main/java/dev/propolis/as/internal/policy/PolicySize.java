package dev.propolis.as.internal.policy;

import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.settings.Settings;
import dev.propolis.protocol.internal.ace.ConfirmationKey;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.ace.TokenSigner;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.grant.CertifiedSigner;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Clock;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/**
 * Tells whether a policy fits a token and a grant, by making both under throwaway keys. A formula
 * would drift from the formats.
 */
@Component
public final class PolicySize {
  /** Every policy leaves room for a {@code cnonce} of this many characters. */
  public static final int MAX_CNONCE_LENGTH = 128;

  /** Of one client's rules in the feed, which every broker keeps. */
  private static final int MAX_AUTHORIZATION_SIZE = 256 * 1024;

  /** What JSON adds to a rule's filter and share groups, roughly. */
  private static final int RULE_OVERHEAD = 64;

  /**
   * A policy of this size, counted as for the feed, fits however it is encoded. Most are smaller,
   * and are spared the signatures.
   */
  private static final int SURELY_FITS = 2048;

  private static final String LONGEST_NAME = "n".repeat(64);
  private static final String LONGEST_CNONCE = "n".repeat(MAX_CNONCE_LENGTH);

  private final SigningKey key = SigningKey.generate();
  private final Secret secret = Secret.generate();
  private final TokenSigner tokenSigner = new TokenSigner(key);
  private final CertifiedSigner grantSigner = CertifiedSigner.certify(key, key, Instant.EPOCH);
  private final String issuer;
  private final Clock clock;

  PolicySize(Settings settings, Clock clock) {
    this.issuer = settings.issuer();
    this.clock = clock;
  }

  static Refusal refusal(String client, String limit) {
    return Refusal.conflict(
        "The policy of the client '" + client + "' would become too large: " + limit + ".");
  }

  /** Returns about how many characters a rule takes in the feed. */
  public static int inFeed(Rule rule) {
    return RULE_OVERHEAD
        + rule.filter().toString().length()
        + rule.limits().shareGroups().map(groups -> String.join(",", groups).length()).orElse(0);
  }

  /** A token merges rules that differ only in their expiry, and the feed lists each of them. */
  Optional<String> exceededLimit(Entitlement entitlement) {
    return entitlement.held().stream().mapToLong(rule -> inFeed(rule.toRule())).sum()
            > MAX_AUTHORIZATION_SIZE
        ? Optional.of(
            "its rules would take more than " + MAX_AUTHORIZATION_SIZE + " characters of the feed")
        : exceededLimit(entitlement.largestPolicy());
  }

  /** Returns the limit that the policy exceeds for some client and broker, if there is one. */
  Optional<String> exceededLimit(Policy policy) {
    long size =
        Stream.concat(policy.allowed().stream(), policy.denied().stream())
                .mapToLong(PolicySize::inFeed)
                .sum()
            + policy.protections().stream()
                .mapToLong(each -> RULE_OVERHEAD + each.filter().toString().length())
                .sum();
    return size <= SURELY_FITS ? Optional.empty() : trySigning(policy);
  }

  private Optional<String> trySigning(Policy policy) {
    Instant now = clock.instant();
    try {
      // A symmetric key makes the longer token.
      tokenSigner.sign(
          new TokenClaims(
              issuer,
              LONGEST_NAME,
              LONGEST_NAME,
              LONGEST_NAME,
              now,
              now,
              new ConfirmationKey.Symmetric(secret),
              policy,
              Long.MAX_VALUE,
              Optional.of(LONGEST_CNONCE),
              true,
              Long.MAX_VALUE),
          secret);
      SignedGrant.sign(
          grantSigner,
          new Grant(LONGEST_NAME, LONGEST_NAME, key.verifyingKey(), now, now, null, policy));
      return Optional.empty();
    } catch (FormatException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }
}
