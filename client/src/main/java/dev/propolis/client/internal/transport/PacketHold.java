package dev.propolis.client.internal.transport;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps the packets that come out of a decoder back for a moment. Use it on the channel's thread.
 */
final class PacketHold extends ChannelInboundHandlerAdapter {
  private final List<Object> held = new ArrayList<>();

  static void start(ChannelPipeline pipeline, String decoder) {
    pipeline.addAfter(decoder, null, new PacketHold());
  }

  /** Lets them go on in their order, also through the handlers that have been added meanwhile. */
  static void release(ChannelPipeline pipeline, String decoder) {
    PacketHold hold = pipeline.get(PacketHold.class);
    if (hold != null) {
      pipeline.remove(hold);
      hold.held.forEach(pipeline.context(decoder)::fireChannelRead);
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object packet) {
    held.add(packet);
  }
}
