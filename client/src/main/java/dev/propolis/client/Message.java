package dev.propolis.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.client.internal.support.Failures;
import dev.propolis.protocol.internal.policy.Topics;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import dev.propolis.protocol.internal.wire.Printable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An immutable application message. On a protected topic its properties are as secret as its
 * payload.
 */
public final class Message {
  private final String topic;
  private final byte[] payload;
  private final Qos qos;
  private final boolean retain;
  private final boolean sealedOnly;
  private final boolean protectedOnly;
  private final boolean utf8Payload;
  private final @Nullable Duration expiry;
  private final @Nullable String contentType;
  private final @Nullable String responseTopic;
  private final byte @Nullable [] correlationData;
  private final List<Map.Entry<String, String>> userProperties;

  private Message(Builder builder) {
    topic = builder.topic;
    payload = builder.payload;
    qos = builder.qos;
    retain = builder.retain;
    sealedOnly = builder.sealedOnly;
    protectedOnly = builder.protectedOnly;
    utf8Payload = builder.utf8Payload;
    expiry = builder.expiry;
    contentType = builder.contentType;
    responseTopic = builder.responseTopic;
    correlationData = builder.correlationData;
    userProperties = List.copyOf(builder.userProperties);
  }

  /** Starts an empty message at QoS 1. */
  public static Builder builder(String topic) {
    return new Builder(topic);
  }

  /** Returns the topic. */
  public String topic() {
    return topic;
  }

  /** Returns a copy of the payload. */
  public byte[] payload() {
    return payload.clone();
  }

  /** Returns the payload's size in bytes. */
  public int payloadSize() {
    return payload.length;
  }

  /** Returns the quality of service. */
  public Qos qos() {
    return qos;
  }

  /**
   * Whether the broker is to retain it, or on arrival, whether it is the broker's retained copy.
   * With {@link Subscription#retainAsPublished}, a live message can have it too.
   */
  public boolean retain() {
    return retain;
  }

  /** Whether it may be published only on a sealed topic. */
  public boolean sealedOnly() {
    return sealedOnly;
  }

  /** Whether it may be published only on a sealed or an e2e topic. */
  public boolean protectedOnly() {
    return protectedOnly;
  }

  /** Returns for how long it is, or on arrival still is, worth delivering. */
  public Optional<Duration> expiry() {
    return Optional.ofNullable(expiry);
  }

  /** Whether the Payload Format Indicator says that the payload is UTF-8. Nothing checks that. */
  public boolean utf8Payload() {
    return utf8Payload;
  }

  /** Returns the Content Type. */
  public Optional<String> contentType() {
    return Optional.ofNullable(contentType);
  }

  /** Returns the Response Topic. */
  public Optional<String> responseTopic() {
    return Optional.ofNullable(responseTopic);
  }

  /** Returns a copy of the Correlation Data. */
  public Optional<byte[]> correlationData() {
    return Optional.ofNullable(correlationData).map(byte[]::clone);
  }

  /** Returns the User Properties, in order. */
  public List<Map.Entry<String, String>> userProperties() {
    return userProperties;
  }

  /** Shows neither the payload nor the properties. */
  @Override
  public String toString() {
    return "Message[" + Printable.of(topic) + ", " + payload.length + " bytes]";
  }

  /** Builds a {@link Message}. A value that MQTT does not allow is a {@link PropolisException}. */
  public static final class Builder {
    private static final int MAX_PROPERTY_SIZE = 65_535;

    private final String topic;
    private byte[] payload = new byte[0];
    private Qos qos = Qos.AT_LEAST_ONCE;
    private boolean retain;
    private boolean sealedOnly;
    private boolean protectedOnly;
    private boolean utf8Payload;
    private @Nullable Duration expiry;
    private @Nullable String contentType;
    private @Nullable String responseTopic;
    private byte @Nullable [] correlationData;
    private final List<Map.Entry<String, String>> userProperties = new ArrayList<>();

    private Builder(String topic) {
      this.topic = Failures.checked("the topic", () -> Topics.check(topic));
    }

    /** Sets the payload to a copy of these bytes. */
    public Builder payload(byte[] payload) {
      this.payload = payload.clone();
      return this;
    }

    /** Sets the quality of service. */
    public Builder qos(Qos qos) {
      this.qos = qos;
      return this;
    }

    /** Has the broker keep it for later subscribers. An empty payload clears what it keeps. */
    public Builder retain(boolean retain) {
      this.retain = retain;
      return this;
    }

    /** Has the publish fail, with nothing sent, unless the policy seals the topic. */
    public Builder sealedOnly() {
      sealedOnly = true;
      return this;
    }

    /** Has the publish fail, with nothing sent, if the topic is plain. */
    public Builder protectedOnly() {
      protectedOnly = true;
      return this;
    }

    /** Sets the Message Expiry Interval, in whole seconds. */
    public Builder expiry(Duration expiry) {
      this.expiry = Failures.checkedInterval("the message expiry", expiry);
      return this;
    }

    /** Sets the Payload Format Indicator, which tells subscribers that the payload is UTF-8. */
    public Builder utf8Payload(boolean utf8) {
      utf8Payload = utf8;
      return this;
    }

    /** Sets the Content Type. */
    public Builder contentType(String contentType) {
      this.contentType = checkText("the Content Type", contentType);
      return this;
    }

    /** Sets the Response Topic. */
    public Builder responseTopic(String responseTopic) {
      this.responseTopic =
          Failures.checked("the Response Topic", () -> Topics.check(responseTopic));
      return this;
    }

    /** Sets the Correlation Data to a copy of these bytes. */
    public Builder correlationData(byte[] correlationData) {
      checkSize("the Correlation Data", correlationData);
      this.correlationData = correlationData.clone();
      return this;
    }

    /** Adds a User Property. */
    public Builder userProperty(String name, String value) {
      if (name.equals(SealedMqtt.SEALED_PROPERTY)) {
        throw Failures.invalid("the User Property " + name + " is reserved");
      }
      userProperties.add(
          Map.entry(checkText("a User Property", name), checkText("a User Property", value)));
      return this;
    }

    /** Returns the message. */
    public Message build() {
      return new Message(this);
    }

    private static String checkText(String subject, String text) {
      if (text.indexOf(0) >= 0 || !UTF_8.newEncoder().canEncode(text)) {
        throw Failures.invalid(subject + " cannot contain U+0000 or an unpaired surrogate");
      }
      checkSize(subject, text.getBytes(UTF_8));
      return text;
    }

    private static void checkSize(String subject, byte[] value) {
      if (value.length > MAX_PROPERTY_SIZE) {
        throw Failures.invalid(subject + " cannot be longer than " + MAX_PROPERTY_SIZE + " bytes");
      }
    }
  }
}
