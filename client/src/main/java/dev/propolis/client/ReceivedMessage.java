package dev.propolis.client;

import dev.propolis.protocol.ProtectionLevel;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/**
 * A message that has passed the checks of its topic's protection level. Not for others to
 * implement.
 */
public interface ReceivedMessage {
  /** Returns the message as its publisher wrote it. */
  Message message();

  /** Returns the message's topic. */
  default String topic() {
    return message().topic();
  }

  /** Returns a copy of the message's payload. */
  default byte[] payload() {
    return message().payload();
  }

  /** Returns the protection under which it travelled. */
  ProtectionLevel protection();

  /**
   * Returns the publisher's name, which the TEE or its own credential vouches for. A plain message
   * has none.
   */
  Optional<String> origin();

  /**
   * Whether it is a sealed Will, which the broker can publish at any time. A plain one does not
   * say.
   */
  boolean isWill();

  /** Returns when it was sent, by the authorization server's time. A plain message does not say. */
  Optional<Instant> sentAt();

  /**
   * Returns a copy of the payload as the broker had it, which on a protected topic is the envelope.
   */
  byte[] payloadAtBroker();

  /**
   * Returns an id that is the same at every delivery, to every subscriber, and that no other
   * publisher's message has. A plain message has none.
   */
  Optional<String> id();

  /**
   * Holds the acknowledgement back until {@code work} has completed, so that a handler need not
   * wait for it. Only a handler may call this. If the work fails, the client stops, and a lasting
   * session keeps this message and all later ones.
   */
  void acknowledgeAfter(CompletionStage<?> work);
}
