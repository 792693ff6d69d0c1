package dev.propolis.extension.internal.hivemq;

import static dev.propolis.extension.internal.hivemq.PrivateFields.read;
import static dev.propolis.extension.internal.hivemq.PrivateFields.readOrNull;

import com.google.common.util.concurrent.SettableFuture;
import com.hivemq.mqtt.callback.PublishStatusFutureCallback;
import com.hivemq.mqtt.handler.publish.PublishStatus;
import com.hivemq.mqtt.message.publish.PUBLISH;
import com.hivemq.mqtt.message.publish.PublishWithFuture;
import dev.propolis.extension.internal.broker.GroupMessage;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A share group's message, on its way to one member. */
record SharedMessage(
    String group,
    PUBLISH stored,
    boolean hasWaited,
    SettableFuture<PublishStatus> status,
    AtomicBoolean isSetAside)
    implements GroupMessage {
  /**
   * Returns the packet as a group's message, if it is one. Call it before HiveMQ's handlers have
   * seen the packet.
   */
  static @Nullable SharedMessage in(PublishWithFuture packet) {
    if (packet instanceof Resent resent) {
      return resent.origin;
    }
    // The packet's own flag is never set. Only the callback that will end the delivery knows its
    // queue.
    Object listener = readOrNull(packet.getFuture(), "listeners");
    Object task = listener == null ? null : readOrNull(listener, "task");
    Object callback = task == null ? null : readOrNull(task, "callback");
    return callback instanceof PublishStatusFutureCallback
            && (boolean) read(callback, "sharedSubscription")
        ? new SharedMessage(
            (String) read(callback, "queueId"),
            PacketForms.unsentCopy(packet).build(),
            false,
            packet.getFuture(),
            new AtomicBoolean())
        : null;
  }

  @Override
  public void whenDone(Runnable step) {
    status.addListener(step, Runnable::run);
  }

  /**
   * Call it as the member's connection closes, or the group would get the message a second time.
   */
  void endIfSetAside() {
    if (isSetAside.get()) {
      status.set(PublishStatus.DELIVERED);
    }
  }

  /** The packet of one that was set aside. */
  @SuppressWarnings("serial") // HiveMQ's packets only inherit the interface.
  static final class Resent extends PublishWithFuture {
    private final SharedMessage origin;

    Resent(PUBLISH packet, SharedMessage origin) {
      super(packet, origin.status(), true);
      this.origin = origin;
    }
  }
}
