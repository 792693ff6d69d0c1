package dev.propolis.client.internal;

import com.hivemq.client.mqtt.exceptions.MqttEncodeException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5ConnAckException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5DisconnectException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5PubAckException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5PubRecException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5SubAckException;
import com.hivemq.client.mqtt.mqtt5.message.Mqtt5ReasonCode;
import dev.propolis.client.PropolisException;
import dev.propolis.client.PropolisException.Kind;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.Printable;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;

/** Makes the exceptions that callers see. */
public final class Failures {
  static final int IMPLEMENTATION_SPECIFIC_ERROR = 0x83;
  static final int NOT_AUTHORIZED = 0x87;

  private static final long MAX_INTERVAL_SECONDS = 0xFFFF_FFFFL;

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

  static PropolisException notConnected(String message) {
    return new PropolisException(Kind.NOT_CONNECTED, message, null);
  }

  /** Turns whatever a future failed with into our exception. */
  public static PropolisException translate(Throwable failure) {
    Throwable cause = failure;
    while ((cause instanceof CompletionException || cause instanceof ExecutionException)
        && cause.getCause() != null) {
      cause = cause.getCause();
    }
    if (cause instanceof PropolisException ours) {
      return ours;
    } else if (cause instanceof Mqtt5ConnAckException e
        && e.getMqttMessage().getReasonCode().isError()) {
      return withCode(
          Kind.REFUSED,
          "refuses the connection",
          e.getMqttMessage().getReasonCode(),
          e.getMqttMessage().getReasonString());
    } else if (cause instanceof Mqtt5PubAckException e) {
      return withCode(
          Kind.REFUSED,
          "refuses the message",
          e.getMqttMessage().getReasonCode(),
          e.getMqttMessage().getReasonString());
    } else if (cause instanceof Mqtt5PubRecException e) {
      return withCode(
          Kind.REFUSED,
          "refuses the message",
          e.getMqttMessage().getReasonCode(),
          e.getMqttMessage().getReasonString());
    } else if (cause instanceof Mqtt5SubAckException e) {
      return withCode(
          Kind.REFUSED,
          "refuses the subscription",
          e.getMqttMessage().getReasonCodes().get(0),
          e.getMqttMessage().getReasonString());
    } else if (cause instanceof Mqtt5DisconnectException e) {
      return withCode(
          Kind.CONNECTION,
          "connection was ended",
          e.getMqttMessage().getReasonCode(),
          e.getMqttMessage().getReasonString());
    } else if (cause instanceof MqttEncodeException || cause instanceof IllegalArgumentException) {
      return new PropolisException(Kind.INVALID, Causes.describe(cause), cause);
    }
    return new PropolisException(
        Kind.CONNECTION, "the connection to the broker failed: " + Causes.describe(cause), cause);
  }

  private static PropolisException withCode(
      Kind kind, String what, Mqtt5ReasonCode code, Optional<?> reasonString) {
    String name = code.toString().toLowerCase(Locale.ROOT).replace('_', ' ');
    String reason = reasonString.map(text -> ": " + Printable.of(text.toString())).orElse("");
    return new PropolisException(
        kind,
        String.format("the broker %s (0x%02X, %s)%s", what, code.getCode(), name, reason),
        code.getCode());
  }
}
