package dev.propolis.extension.internal.hivemq;

import com.hivemq.mqtt.message.disconnect.DISCONNECT;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;

/** The last step of a connection's packets before they are encoded. */
@SuppressWarnings(
    "FutureReturnValueIgnored") // A failed write closes the channel, which we hear of.
final class Egress extends ChannelOutboundHandlerAdapter {
  /** So that packets pile up only for a client that does not read. */
  private static final int MAX_UNFLUSHED = 256;

  private final Queue<Runnable> firstSteps = new ArrayDeque<>(0);
  private int unflushed;
  private boolean flushPending;
  private boolean disconnected;

  void beforeNextPacket(Runnable step, Executor thread) {
    firstSteps.add(step);
    if (firstSteps.size() == 1) {
      thread.execute(this::runFirstSteps);
    }
  }

  /** Nothing may follow DISCONNECT (MQTT 5 section 3.14.4), though it waits for its flush. */
  @Override
  public void write(ChannelHandlerContext context, Object packet, ChannelPromise promise) {
    runFirstSteps();
    if (disconnected) {
      promise.tryFailure(new ClosedChannelException());
    } else {
      disconnected = packet instanceof DISCONNECT;
      unflushed++;
      context.write(packet, promise);
    }
  }

  /**
   * The broker flushes each acknowledgement, and the relay answers in batches. What the thread has
   * in hand leaves in one TLS record and one system call, and nothing waits for more.
   */
  @Override
  public void flush(ChannelHandlerContext context) {
    if (unflushed >= MAX_UNFLUSHED) {
      flushNow(context);
    } else if (!flushPending) {
      flushPending = true;
      context
          .executor()
          .execute(
              () -> {
                flushPending = false;
                flushNow(context);
              });
    }
  }

  @Override
  public void close(ChannelHandlerContext context, ChannelPromise promise) {
    context.flush();
    context.close(promise);
  }

  private void flushNow(ChannelHandlerContext context) {
    unflushed = 0;
    context.flush();
  }

  private void runFirstSteps() {
    while (!firstSteps.isEmpty()) {
      firstSteps.remove().run();
    }
  }
}
