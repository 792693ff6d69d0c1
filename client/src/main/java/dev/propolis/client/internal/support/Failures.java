package dev.propolis.client.internal.support;

import com.hivemq.client.mqtt.exceptions.MqttEncodeException;
import com.hivemq.client.mqtt.mqtt5.datatypes.Mqtt5UserProperties;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5ConnAckException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5DisconnectException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5PubAckException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5PubRecException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5SubAckException;
import com.hivemq.client.mqtt.mqtt5.message.Mqtt5ReasonCode;
import dev.propolis.client.PropolisException;
import dev.propolis.client.PropolisException.Kind;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.Printable;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;

/** Makes the exceptions that callers see. */
public final class Failures {
  public static final int UNSPECIFIED_ERROR = 0x80;
  public static final int IMPLEMENTATION_SPECIFIC_ERROR = 0x83;
  public static final int NOT_AUTHORIZED = 0x87;

  // Server unavailable, Server busy, Use another server, Server moved, Connection rate exceeded.
  private static final Set<Integer> BROKER_IS_AWAY = Set.of(0x88, 0x89, 0x9C, 0x9D, 0x9F);
  private static final String SENT_BY_THE_BROKER = "Server sent DISCONNECT.";
  private static final long MAX_INTERVAL_SECONDS = 0xFFFF_FFFFL;
  private static final Pattern LABEL = Pattern.compile("[a-z0-9_]{1,64}");
  private static final Map<RefusalReason, Kind> KINDS =
      Map.of(
          RefusalReason.TOKEN_EXPIRED, Kind.TOKEN_EXPIRED,
          RefusalReason.TOKEN_REVOKED, Kind.REVOKED,
          RefusalReason.CLIENT_REVOKED, Kind.REVOKED);

  /** A check on a value from the caller. */
  public interface Check<T> {
    T run() throws FormatException, IOException;
  }

  private Failures() {}

  public static PropolisException invalid(String message) {
    return new PropolisException(Kind.INVALID, message, null);
  }

  public static <T> T checked(String subject, Check<T> check) {
    try {
      return check.run();
    } catch (FormatException e) {
      throw invalid(subject + " is not valid: " + e.getMessage());
    } catch (IOException e) {
      throw new PropolisException(Kind.INVALID, String.valueOf(e.getMessage()), e);
    }
  }

  /** Returns {@code interval} if it fits one of MQTT's four-byte counts of seconds. */
  public static Duration checkedInterval(String subject, Duration interval) {
    if (interval.toSeconds() < 1 || interval.toSeconds() > MAX_INTERVAL_SECONDS) {
      throw invalid(subject + " must be from 1 to " + MAX_INTERVAL_SECONDS + " seconds");
    }
    return interval;
  }

  /** Returns {@code wait} if it is from a millisecond to a day. */
  public static Duration checkedWait(String subject, Duration wait) {
    if (wait.compareTo(Duration.ofMillis(1)) < 0 || wait.compareTo(Duration.ofDays(1)) > 0) {
      throw invalid(subject + " must be from a millisecond to a day");
    }
    return wait;
  }

  public static PropolisException notConnected(String message) {
    return new PropolisException(Kind.NOT_CONNECTED, message, null);
  }

  /** Turns whatever a future failed with into our exception. */
  public static PropolisException translate(Throwable failure) {
    Throwable cause = unwrap(failure);
    if (cause instanceof PropolisException ours) {
      return ours;
    } else if (cause instanceof Mqtt5ConnAckException e
        && e.getMqttMessage().getReasonCode().isError()) {
      var ack = e.getMqttMessage();
      return new Answer(ack.getReasonCode(), ack.getReasonString(), ack.getUserProperties())
          .refuses("the connection");
    } else if (cause instanceof Mqtt5PubAckException e) {
      var ack = e.getMqttMessage();
      return new Answer(ack.getReasonCode(), ack.getReasonString(), ack.getUserProperties())
          .refuses("the message");
    } else if (cause instanceof Mqtt5PubRecException e) {
      var ack = e.getMqttMessage();
      return new Answer(ack.getReasonCode(), ack.getReasonString(), ack.getUserProperties())
          .refuses("the message");
    } else if (cause instanceof Mqtt5SubAckException e) {
      var ack = e.getMqttMessage();
      return new Answer(ack.getReasonCodes().get(0), ack.getReasonString(), ack.getUserProperties())
          .refuses("the subscription");
    } else if (cause instanceof Mqtt5DisconnectException
        && !SENT_BY_THE_BROKER.equals(cause.getMessage())) {
      // The MQTT client has made this DISCONNECT up. After a timeout its code is "not authorized".
      return new PropolisException(
          Kind.CONNECTION,
          "the client has given up the connection to the broker: " + Causes.describe(cause),
          cause);
    } else if (cause instanceof Mqtt5DisconnectException e) {
      var end = e.getMqttMessage();
      return new Answer(end.getReasonCode(), end.getReasonString(), end.getUserProperties())
          .asFailure(Kind.CONNECTION, "connection was ended");
    } else if (cause instanceof MqttEncodeException || cause instanceof IllegalArgumentException) {
      return new PropolisException(Kind.INVALID, Causes.describe(cause), cause);
    }
    return new PropolisException(
        Kind.CONNECTION, "the connection to the broker failed: " + Causes.describe(cause), cause);
  }

  static Throwable unwrap(Throwable failure) {
    Throwable cause = failure;
    while ((cause instanceof CompletionException || cause instanceof ExecutionException)
        && cause.getCause() != null) {
      cause = cause.getCause();
    }
    return cause;
  }

  /** Returns the same failure under another kind and message. */
  public static PropolisException reworded(PropolisException failure, Kind kind, String message) {
    return failure.reasonCode().isPresent()
        ? new PropolisException(
            kind, message, failure.reasonCode().getAsInt(), failure.reason().orElse(null))
        : new PropolisException(kind, message, failure.getCause());
  }

  /** Returns the same failure, with what was being done at the start of its message. */
  public static PropolisException during(String action, PropolisException failure) {
    return reworded(failure, failure.kind(), action + ": " + failure.getMessage());
  }

  public static boolean isFor(PropolisException failure, Set<RefusalReason> reasons) {
    return failure.reason().flatMap(RefusalReason::ofLabel).filter(reasons::contains).isPresent();
  }

  /** Whether an attempt to connect has found no broker that would judge the client. */
  public static boolean isBrokerAway(PropolisException failure) {
    return failure.kind() == Kind.CONNECTION
        || (failure.kind() == Kind.REFUSED
            && BROKER_IS_AWAY.contains(failure.reasonCode().orElse(0)));
  }

  /** Whether a handshake has failed, which an unknown PSK or raw key, or an old pin, can cause. */
  public static boolean isRefusalInTls(Throwable failure) {
    return Causes.has(failure, SSLException.class);
  }

  /** What the MQTT client's packets have in common, though not in any of its interfaces. */
  private record Answer(
      Mqtt5ReasonCode code, Optional<?> reasonString, Mqtt5UserProperties properties) {
    PropolisException refuses(String what) {
      return asFailure(Kind.REFUSED, "refuses " + what);
    }

    PropolisException asFailure(Kind otherwise, String what) {
      Optional<String> label =
          MqttMessages.property(properties, RefusalReason.PROPERTY)
              .filter(LABEL.asMatchPredicate());
      Kind kind = label.flatMap(RefusalReason::ofLabel).map(KINDS::get).orElse(otherwise);
      String name = code.toString().toLowerCase(Locale.ROOT).replace('_', ' ');
      String words = reasonString.map(text -> ": " + Printable.of(text.toString())).orElse("");
      return new PropolisException(
          kind,
          String.format(
              "the broker %s (0x%02X, %s)%s%s",
              what, code.getCode(), name, words, label.map(text -> " [" + text + "]").orElse("")),
          code.getCode(),
          label.orElse(null));
    }
  }
}
