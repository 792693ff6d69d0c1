package dev.propolis.client.internal.transport;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.util.AttributeKey;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Stops reading from a channel, without the MQTT client taking the silence for a dead broker. */
final class ReadPause {
  private static final long PING_INTERVAL_MILLIS = 500;
  private static final AttributeKey<Future<?>> PINGS =
      AttributeKey.valueOf(ReadPause.class, "pings");

  private ReadPause() {}

  /** {@code pingResponse} comes out of the {@code decoder} in place of the unread ones. */
  static void set(Channel channel, boolean paused, String decoder, Object pingResponse) {
    channel
        .eventLoop()
        .execute(
            () -> {
              Future<?> pings = channel.attr(PINGS).get();
              if (paused && pings == null && channel.isActive()) {
                channel
                    .attr(PINGS)
                    .set(
                        channel
                            .eventLoop()
                            .scheduleWithFixedDelay(
                                () -> ping(channel, decoder, pingResponse),
                                0,
                                PING_INTERVAL_MILLIS,
                                TimeUnit.MILLISECONDS));
              } else if (!paused) {
                stopPings(channel);
              }
              channel.config().setAutoRead(!paused);
            });
  }

  private static void ping(Channel channel, String decoder, Object pingResponse) {
    ChannelHandlerContext context = channel.pipeline().context(decoder);
    if (context == null || !channel.isActive()) {
      stopPings(channel);
    } else {
      context.fireChannelRead(pingResponse).fireChannelReadComplete();
    }
  }

  private static void stopPings(Channel channel) {
    Future<?> pings = channel.attr(PINGS).getAndSet(null);
    if (pings != null) {
      pings.cancel(false);
    }
  }
}
