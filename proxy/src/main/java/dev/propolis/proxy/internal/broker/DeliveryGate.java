package dev.propolis.proxy.internal.broker;

import dev.propolis.proxy.internal.memory.HeapBudget;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Stops reading from the broker while a large packet finds no room in the {@link HeapBudget}. It is
 * first in the pipeline, and is used on the channel's thread.
 */
final class DeliveryGate extends ChannelDuplexHandler {

  /** About what a packet takes beside its bytes. */
  private static final int OVERHEAD = 512;

  private final Channel channel;
  private final HeapBudget.Share share;
  private final Runnable showSignOfLife;

  private long bytesSincePacket;
  private boolean reading;

  /** Null unless reading is paused. */
  private @Nullable Future<?> ticks;

  /** {@code showSignOfLife} keeps the MQTT client from taking the pause for a dead broker. */
  DeliveryGate(Channel channel, HeapBudget budget, Runnable showSignOfLife) {
    this.channel = channel;
    share = budget.fromBroker(() -> channel.eventLoop().execute(this::resume), this::close);
    this.showSignOfLife = showSignOfLife;
  }

  /**
   * A packet has been decoded. Returns what to run, on any thread, when it takes no memory any
   * more.
   */
  Runnable onPacket() {
    // While the session pauses reading it makes up a PINGRESP, also in the middle of a packet.
    if (!reading) {
      return () -> {};
    }
    Runnable free = share.onPacket(bytesSincePacket + OVERHEAD);
    bytesSincePacket = 0;
    resume();
    return free;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) {
    bytesSincePacket += ((ByteBuf) bytes).readableBytes();
    reading = true;
    context.fireChannelRead(bytes);
    reading = false;
    // Pausing is no cure for this: the session reads on only while it needs an answer.
    if (share.isOverdrawn()) {
      close();
      return;
    }
    share.onPartial(bytesSincePacket);
    if (share.isWaiting() && ticks == null) {
      ticks =
          channel
              .eventLoop()
              .scheduleWithFixedDelay(this::tick, 0, HeapBudget.TICK_MILLIS, TimeUnit.MILLISECONDS);
      channel.config().setAutoRead(false);
    }
  }

  @Override
  public void read(ChannelHandlerContext context) {
    // A decoder with half a packet asks for more, and so does the session when its own pause ends.
    if (ticks == null) {
      context.read();
    } else {
      channel.config().setAutoRead(false);
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    resume();
    share.close();
    context.fireChannelInactive();
  }

  private void close() {
    var unused = channel.close();
  }

  private void tick() {
    showSignOfLife.run();
    share.onWaiting();
  }

  private void resume() {
    if (ticks != null) {
      ticks.cancel(false);
      ticks = null;
      channel.config().setAutoRead(true);
    }
  }
}
