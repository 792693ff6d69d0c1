package dev.propolis.proxy.internal.broker;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Stops reading from the broker while a large packet finds no room in the {@link DeliveryBudget}.
 * It is first in the pipeline, and is used on the channel's thread.
 */
final class DeliveryGate extends ChannelDuplexHandler {

  /** A packet of up to this size needs no room. */
  static final int SMALL = 64 * 1024;

  private static final long TICK_MILLIS = 500;

  private final Channel channel;
  private final DeliveryBudget budget;
  private final Runnable showSignOfLife;
  private final Set<DeliveryBudget.Claim> claims = ConcurrentHashMap.newKeySet();
  private long bytesSincePacket;
  private boolean reading;
  private DeliveryBudget.@Nullable Claim current;

  /** Null unless reading is paused. */
  private @Nullable Future<?> ticks;

  /** {@code showSignOfLife} keeps the MQTT client from taking the pause for a dead broker. */
  DeliveryGate(Channel channel, DeliveryBudget budget, Runnable showSignOfLife) {
    this.channel = channel;
    this.budget = budget;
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
    DeliveryBudget.Claim claim = current;
    bytesSincePacket = 0;
    current = null;
    resume();
    return claim == null
        ? () -> {}
        : () -> {
          claims.remove(claim);
          budget.release(claim);
        };
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) {
    bytesSincePacket += ((ByteBuf) bytes).readableBytes();
    reading = true;
    context.fireChannelRead(bytes);
    reading = false;
    if (bytesSincePacket <= SMALL || !channel.isActive()) {
      return;
    }
    if (current == null) {
      current =
          new DeliveryBudget.Claim(() -> channel.eventLoop().execute(this::resume), this::close);
      claims.add(current);
    }
    if (!budget.grow(current, bytesSincePacket) && ticks == null) {
      ticks =
          channel
              .eventLoop()
              .scheduleWithFixedDelay(this::tick, 0, TICK_MILLIS, TimeUnit.MILLISECONDS);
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
    claims.forEach(budget::release);
    context.fireChannelInactive();
  }

  private void close() {
    var unused = channel.close();
  }

  private void tick() {
    showSignOfLife.run();
    budget.onWaiting();
  }

  private void resume() {
    if (ticks != null) {
      ticks.cancel(false);
      ticks = null;
      channel.config().setAutoRead(true);
    }
  }
}
