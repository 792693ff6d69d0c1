package dev.propolis.extension.internal.broker;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The broker's message queues. Beside each share group's own, there is one for its messages that
 * are set aside. Thread-safe.
 */
public interface Queues {
  /** Hears, on a thread of the broker's, of each message that is dropped for want of room. */
  interface OverflowListener {
    /** {@code queue} is a Client Identifier or, if {@code shared}, a group. */
    void onOverflow(String queue, boolean shared, String topic);
  }

  /** A session in a share group. Two are equal if they are the same connection. */
  interface Member {
    String clientId();

    /** Whether it is connected, and has been sent all that it had left unacknowledged. */
    boolean isReady();

    /**
     * Sends it each message of the group that is set aside, once. Those that it acknowledges are
     * gone.
     */
    CompletableFuture<Void> sendSetAside();
  }

  /** Gives every queue room for at least this many messages, and returns what undoes that. */
  Runnable raiseLimit(long messages);

  /** Returns what ends the listening. */
  Runnable listen(OverflowListener listener);

  /** Counts the messages that wait for a session, or for its acknowledgement. */
  CompletableFuture<Integer> countQueued(String clientId);

  List<Member> membersOf(String group);

  /** Stores a copy. Once that is done, the delivery may end as if it were acknowledged. */
  CompletableFuture<Void> setAside(GroupMessage message);

  CompletableFuture<Integer> countSetAside(String group);

  CompletableFuture<Void> discardSetAside(String group);
}
