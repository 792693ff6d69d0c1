package dev.propolis.proxy.internal.device;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageType;
import io.netty.util.ReferenceCountUtil;
import java.nio.channels.ClosedChannelException;

/**
 * Lets no packet follow DISCONNECT (MQTT 5 section 3.14.4). Other threads' writes may be on their
 * way, and would leave with the same flush.
 */
final class DisconnectGate extends ChannelOutboundHandlerAdapter {
  private boolean disconnected;

  @Override
  public void write(ChannelHandlerContext context, Object packet, ChannelPromise promise) {
    if (disconnected) {
      ReferenceCountUtil.release(packet);
      promise.tryFailure(new ClosedChannelException());
    } else {
      disconnected =
          packet instanceof MqttMessage message
              && message.fixedHeader().messageType() == MqttMessageType.DISCONNECT;
      var unused = context.write(packet, promise);
    }
  }
}
