package dev.propolis.extension.internal.hivemq;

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
  private static final PrivateFields.Named LISTENERS = new PrivateFields.Named("listeners");
  private static final PrivateFields.Named TASK = new PrivateFields.Named("task");
  private static final PrivateFields.Named CALLBACK = new PrivateFields.Named("callback");
  private static final PrivateFields.Named IS_SHARED =
      new PrivateFields.Named("sharedSubscription");
  private static final PrivateFields.Named QUEUE = new PrivateFields.Named("queueId");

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
    Object listener = LISTENERS.readOrNull(packet.getFuture());
    Object task = listener == null ? null : TASK.readOrNull(listener);
    Object callback = task == null ? null : CALLBACK.readOrNull(task);
    return callback instanceof PublishStatusFutureCallback && (boolean) IS_SHARED.read(callback)
        ? new SharedMessage(
            (String) QUEUE.read(callback),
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
