package dev.propolis.extension.internal.hivemq;

import com.hivemq.mqtt.message.connack.CONNACK;
import dev.propolis.extension.internal.broker.PacketGuard;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;

/**
 * Sits nearer the client than the handler that holds CONNACK while other extensions set the client
 * up.
 */
@SuppressWarnings(
    "FutureReturnValueIgnored") // A failed write closes the channel, which we hear of.
final class ConnackWatch extends ChannelOutboundHandlerAdapter {
  private final BrokerAdapter connection;
  private final PacketGuard guard;

  ConnackWatch(BrokerAdapter connection, PacketGuard guard) {
    this.connection = connection;
    this.guard = guard;
  }

  @Override
  public void write(ChannelHandlerContext context, Object packet, ChannelPromise promise) {
    if (packet instanceof CONNACK answer && !answer.getReasonCode().isError()) {
      connection.runOrClose(
          () -> PacketForms.addOverflow(answer, guard.takeDropped(answer.isSessionPresent())));
      context.write(packet, promise);
      context.pipeline().remove(this);
      connection.runOrClose(guard::onAdmitted);
    } else {
      context.write(packet, promise);
    }
  }
}
