package dev.propolis.extension.internal.broker;

import org.jspecify.annotations.Nullable;

/** A PUBLISH or a Will. Unless a method says otherwise, use it on its connection's thread. */
public interface Message {
  /** The User Property under which the broker stores who published a message. */
  String AUTHOR_PROPERTY = "propolis-author";

  String topic();

  int qos();

  /** Returns the payload itself, not a copy. */
  byte[] payload();

  boolean retain();

  /** A Will, which may be changed from any thread until CONNECT is answered. */
  interface Will extends Message {
    /** Sets the author that the other methods store. */
    void setAuthor(String encodedAuthor);

    /** Removes any sealed property or author that the client set. */
    void keepPlain();

    void replace(byte[] payload, String sealedProperty);
  }

  /** A PUBLISH from the client. Exactly one of these methods, other than the first, ends it. */
  interface Inbound extends Message {
    /** Whether the client has marked it as one for the queries alone. */
    boolean isHeartbeat();

    /** Sets the author that it is stored with. */
    void setAuthor(String encodedAuthor);

    /** Hands it to the broker, without any sealed property or author that the client set. */
    void acceptPlain();

    /**
     * Hands it to the broker with this payload, and the sealed property as its only application
     * property.
     */
    void acceptAs(byte[] payload, String sealedProperty);

    /** Acknowledges it without handing it to the broker. */
    void consume();

    /**
     * Answers with a negative acknowledgement, or where MQTT has none, disconnects (RFC 9431
     * sections 3.1 and 6.2).
     */
    void refuse(Refusal refusal);
  }

  /** A PUBLISH for the client. Exactly one of these methods ends it. */
  interface Delivery extends Message {
    /** Returns the value of the sealed property, if the message was accepted with one. */
    @Nullable String sealedProperty();

    /** Returns the author that it was stored with. The client is never sent that. */
    @Nullable String author();

    /** Returns it as a share group's message, or null if it is this client's alone. */
    @Nullable GroupMessage ofGroup();

    /** Returns when it was published or, for a copy of a retained message, when that was made. */
    long createdAtMillis();

    void send();

    void sendAs(byte[] payload, String sealedProperty);

    /** Takes it off the client's queue unsent. */
    void skip();

    /** Leaves it in the client's queue. The connection must be closing. */
    void keepQueued();
  }
}
