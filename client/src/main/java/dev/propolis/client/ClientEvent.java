package dev.propolis.client;

import dev.propolis.protocol.internal.wire.Printable;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Something that the application should know of, but that no call of its own has caused. */
public final class ClientEvent {
  /** What happened. Later releases can add kinds. */
  public enum Kind {
    /** Messages of one publisher on one topic are missing before the one that has just arrived. */
    GAP,
    /** A message arrived after a later one of its publisher, of any run. It is delivered. */
    REORDERED,
    /** A message arrived again, or as a retained copy that nothing asked for. It is dropped. */
    DUPLICATE,
    /** A message has expired, or is older than an honest broker could have sent. It is dropped. */
    TOO_OLD,
    /**
     * A message, an offer or a key was altered or misdirected, or is plaintext on a protected
     * topic. It is dropped.
     */
    FORGED,
    /** A message is malformed, or under a key that this client does not have. It is dropped. */
    UNREADABLE,
    /**
     * On an e2e topic, an authentic peer lacks the right. No key goes to it, or is taken from it.
     */
    PEER_REFUSED,
    /** An e2e offer could not be made or held, or a key not saved. Messages may be unreadable. */
    KEY_EXCHANGE_FAILED,
    /**
     * A handler threw. A persistent session keeps a message of QoS 1 or 2, and the client stops.
     */
    HANDLER_FAILED,
    /** Messages were dropped from a full queue: the broker's, or at QoS 0 the client's own. */
    QUEUE_OVERFLOW,
    /** The token could not be renewed. The client keeps trying. */
    RENEWAL_FAILED,
    /** The connection ended, or an attempt to connect failed. The client keeps trying. */
    CONNECTION_LOST,
    /** The connection is back. */
    RECONNECTED,
    /** A subscription is refused after a reconnect. It is tried again after each renewal. */
    SUBSCRIPTION_LOST,
    /** A subscription that was lost is back. */
    SUBSCRIPTION_RESTORED,
    /** The client's secret is going to expire, and could not be replaced. */
    SECRET_EXPIRING,
    /** The client has given up for good. */
    STOPPED,
    /**
     * A persistent session's marks cannot be written, so a restart would forget what it has had.
     */
    MARKS_NOT_SAVED
  }

  private final Kind kind;
  private final @Nullable String topic;
  private final String detail;
  private final @Nullable PropolisException cause;

  /** Makes an event, for instance to test a listener with. */
  public ClientEvent(Kind kind, @Nullable String topic, String detail) {
    this.kind = kind;
    this.topic = topic;
    this.detail = detail;
    cause = null;
  }

  /** Makes an event that reports a failure. */
  public ClientEvent(Kind kind, @Nullable String topic, PropolisException cause) {
    this.kind = kind;
    this.topic = topic;
    this.cause = cause;
    detail = String.valueOf(cause.getMessage());
  }

  /** Returns what happened. */
  public Kind kind() {
    return kind;
  }

  /** Returns the topic of the message, or the filter of the subscription, that it is about. */
  public Optional<String> topic() {
    return Optional.ofNullable(topic);
  }

  /** Returns the failure, with its kind and reason, behind a loss, a failed renewal or a stop. */
  public Optional<PropolisException> cause() {
    return Optional.ofNullable(cause);
  }

  /** Returns one line for a person to read. It holds no payload. */
  @Override
  public String toString() {
    return kind.name().toLowerCase(Locale.ROOT).replace('_', ' ')
        + (topic == null ? "" : " on " + Printable.of(topic))
        + ": "
        + detail;
  }
}
