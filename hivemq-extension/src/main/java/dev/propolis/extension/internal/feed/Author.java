package dev.propolis.extension.internal.feed;

import dev.propolis.extension.internal.broker.Message;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.feed.ClientAuthorization;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.policy.Policy;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Who published a message, and under which token. The broker stores it with the message, and no
 * client sees or sets it.
 *
 * @param publishedAfter the latest revision that the broker knew of when it took the message
 * @param predatesUpgrade whether it was stored when every retained message ended with its token
 */
public record Author(
    String principal,
    long revision,
    long expiresAtMillis,
    boolean will,
    long publishedAfter,
    String tokenId,
    boolean predatesUpgrade) {
  private static final String VERSION_BEFORE_UPGRADE = "1";
  private static final String VERSION = "2";
  private static final long NO_TOKEN = 0;
  private static final Refusal UNREADABLE =
      Refusal.notAuthorized(
          RefusalReason.AUTHOR_LOST_RIGHT, "its author is stored in an unknown form");
  private static final Refusal REVOKED =
      Refusal.notAuthorized(RefusalReason.AUTHOR_REVOKED, "its author is revoked");
  private static final Refusal LOST_RIGHT =
      Refusal.notAuthorized(
          RefusalReason.AUTHOR_LOST_RIGHT, "its author may no longer publish there");
  private static final Refusal TOKEN_ENDED =
      Refusal.notAuthorized(
          RefusalReason.RETAINED_EXPIRED, "it was retained under a token that has ended");

  public static Author of(TokenClaims token, boolean will, FeedState feed) {
    return new Author(
        token.subject(),
        token.revision(),
        token.expiresAt().toEpochMilli(),
        will,
        Math.max(token.revision(), feed.revision()),
        token.id(),
        false);
  }

  /**
   * The author of a message that is only queued. Its token no longer matters, and the broker writes
   * each byte of the stored form once for each subscriber.
   */
  public static Author ofQueued(TokenClaims token) {
    return new Author(token.subject(), 0, NO_TOKEN, false, 0, "", false);
  }

  /** Returns the stored form. The name is encoded, since a space in it would shift the fields. */
  public String encode() {
    return String.join(
        " ",
        VERSION,
        Names.inClientId(principal),
        Long.toString(revision),
        Long.toString(expiresAtMillis),
        will ? "w" : "p",
        Long.toString(publishedAfter),
        tokenId);
  }

  /**
   * Returns why a message with an author must not go out, or null.
   *
   * @param retainsAsPublished whether a live message can reach this subscriber with the retain flag
   */
  public static @Nullable Refusal refuse(
      Message.Delivery delivery, boolean retainsAsPublished, FeedState feed, Clock clock) {
    String encodedAuthor = delivery.author();
    if (encodedAuthor == null) {
      return null;
    }
    Author author = parse(encodedAuthor);
    if (author == null) {
      return UNREADABLE;
    }
    // The broker dates a retained copy when it fetches it, and a live message when it is published.
    // A Will alone can be published after its token, and must then still arrive (RFC 9431 section
    // 5).
    boolean retained = delivery.retain() && !(author.will && retainsAsPublished);
    return author.refuse(delivery.topic(), retained, delivery.createdAtMillis(), feed, clock);
  }

  /**
   * Whether a message was retained under the reader's name before its device took the place of
   * another.
   */
  public static boolean wasForPredecessor(Message.Delivery delivery, TokenClaims reader) {
    String encodedAuthor = reader.replacedAt() > 0 && delivery.retain() ? delivery.author() : null;
    if (encodedAuthor == null
        || !List.of(delivery.topic().split("/", -1)).contains(Names.inTopic(reader.subject()))) {
      return false;
    }
    Author author = parse(encodedAuthor);
    return author == null || author.publishedAfter < reader.replacedAt();
  }

  /**
   * Returns why a message must leave the retained store, or null. One that cannot be read stays.
   */
  static @Nullable Refusal refuseRetained(
      String encodedAuthor, String topic, FeedState feed, Clock clock) {
    Author author = parse(encodedAuthor);
    return author == null ? null : author.refuse(topic, true, clock.millis(), feed, clock);
  }

  /** Returns why this author's Will must not be published, or null. */
  public @Nullable Refusal refuseWill(String topic, FeedState feed, Clock clock) {
    return refuse(topic, false, clock.millis(), feed, clock);
  }

  private @Nullable Refusal refuse(
      String topic, boolean retained, long atMillis, FeedState feed, Clock clock) {
    if (feed.isDistrusted(principal)) {
      return REVOKED;
    }
    // A queued message was acknowledged while its author had the right, and stays owed.
    if (!retained && !will) {
      return null;
    }
    if (feed.authorizationOf(principal)
        .filter(authorization -> hasLostRight(authorization, topic, retained, clock.instant()))
        .isPresent()) {
      return LOST_RIGHT;
    }
    if (!retained) {
      return null;
    }
    boolean ended =
        feed.endsWhatItRetained(principal, tokenId, revision)
            || (atMillis >= expiresAtMillis && endsWithToken(topic, feed));
    return ended ? TOKEN_ENDED : null;
  }

  private boolean hasLostRight(
      ClientAuthorization authorization, String topic, boolean retained, Instant now) {
    if (authorization.revision() > revision) {
      return !authorization.policyAt(now).allowsPublish(topic, 0, retained);
    }
    // A rule that expires makes no news in the feed. An older entry may lack the rule that the
    // token came from, or hold a deny rule that has expired, so it counts only where an allow rule
    // of its own lasted as long as the token, and has run out since.
    return now.toEpochMilli() >= expiresAtMillis
        && !hasAllowRule(authorization, topic, retained, now)
        && hasAllowRule(authorization, topic, retained, Instant.ofEpochMilli(expiresAtMillis - 1));
  }

  private static boolean hasAllowRule(
      ClientAuthorization authorization, String topic, boolean retained, Instant time) {
    return new Policy(authorization.policyAt(time).allowed(), List.of(), List.of())
        .allowsPublish(topic, 0, retained);
  }

  private boolean endsWithToken(String topic, FeedState feed) {
    // Without a token in the stored form, another extension has set the retain flag, and the
    // token's revocation could not end the message.
    return (expiresAtMillis == NO_TOKEN && !feed.topics().keepsRetained(topic))
        || feed.topics().endsRetainedWithToken(topic)
        || (predatesUpgrade && feed.upgrade().hadEnded(topic, expiresAtMillis));
  }

  private static @Nullable Author parse(String encodedAuthor) {
    boolean predatesUpgrade = encodedAuthor.startsWith(VERSION_BEFORE_UPGRADE + " ");
    int count = predatesUpgrade ? 6 : 7;
    String[] fields = encodedAuthor.split(" ", count);
    try {
      return fields.length == count && (predatesUpgrade || fields[0].equals(VERSION))
          ? new Author(
              Names.principalOf(fields[1]),
              Long.parseLong(fields[2]),
              Long.parseLong(fields[3]),
              fields[4].equals("w"),
              predatesUpgrade ? 0 : Long.parseLong(fields[5]),
              fields[count - 1],
              predatesUpgrade)
          : null;
    } catch (NumberFormatException e) {
      return null;
    }
  }
}
