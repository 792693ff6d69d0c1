package dev.propolis.protocol.internal.ace;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/**
 * Why the broker refuses something, for programs: MQTT has one reason code for most of these. The
 * labels are in the audit log and on the wire, so they never change.
 */
public enum RefusalReason {
  NO_TOKEN,
  NO_TLS,
  UNSUPPORTED_PROTOCOL,
  UNSUPPORTED_METHOD,
  MALFORMED_CREDENTIALS,
  TOKEN_MALFORMED,
  TOKEN_UNSIGNED,
  TOKEN_WRONG_ALGORITHM,
  TOKEN_UNKNOWN_KEY,
  TOKEN_BAD_SIGNATURE,
  TOKEN_WRONG_ISSUER,
  TOKEN_EXPIRED,
  TOKEN_NOT_YET_VALID,
  TOKEN_WRONG_AUDIENCE,
  TOKEN_BAD_CLAIMS,
  TOKEN_INACTIVE,
  TOKEN_REVOKED,
  CLIENT_REVOKED,
  CNONCE_STALE,
  BAD_PROOF,
  WRONG_PROOF_METHOD,
  FOREIGN_CLIENT_ID,
  OTHER_PRINCIPAL,
  OUT_OF_SCOPE,
  OVER_LIMIT,
  POLICY_CHANGED,
  PROTECTED_TOPIC,
  AUTHOR_REVOKED,
  AUTHOR_LOST_RIGHT,
  RETAINED_EXPIRED,
  BAD_HELLO,
  BAD_ENVELOPE,
  BAD_OFFER,
  STALE_KEY,
  OTHER_RELAY,
  UPGRADE_NEEDED,
  TOO_FAST,
  QUEUE_FULL,
  BUSY,
  UNAVAILABLE;

  /** The User Property that carries a label. */
  public static final String PROPERTY = "propolis-reason";

  private final String label = name().toLowerCase(Locale.ROOT);

  public String label() {
    return label;
  }

  /** Returns nothing for a label that a later release has added. */
  public static Optional<RefusalReason> ofLabel(String label) {
    return Arrays.stream(values()).filter(reason -> reason.label.equals(label)).findFirst();
  }
}
