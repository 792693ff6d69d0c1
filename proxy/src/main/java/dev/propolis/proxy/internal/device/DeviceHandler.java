package dev.propolis.proxy.internal.device;

import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.TooLongFrameException;
import io.netty.handler.codec.mqtt.MqttConnectMessage;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttUnacceptableProtocolVersionException;
import io.netty.handler.timeout.IdleStateEvent;
import java.io.IOException;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Takes a local connection's packets from the codec. A {@link Device} begins with the first. */
@SuppressWarnings(
    "FutureReturnValueIgnored") // A failed write closes the channel, which we hear of.
public final class DeviceHandler extends SimpleChannelInboundHandler<MqttMessage> {

  private final Devices devices;
  private final ReadGate gate;
  private final Runnable onConnect;
  private final Runnable onLoggedIn;
  private @Nullable Device device;
  private boolean mqtt5;
  private long packets;

  public DeviceHandler(Devices devices, ReadGate gate, Runnable onConnect, Runnable onLoggedIn) {
    this.devices = devices;
    this.gate = gate;
    this.onConnect = onConnect;
    this.onLoggedIn = onLoggedIn;
  }

  /** Returns how many have come from the codec, bad ones included. */
  long packets() {
    return packets;
  }

  boolean isMqtt5() {
    return mqtt5;
  }

  void onFault(ChannelHandlerContext context, Refusal fault) {
    if (device == null) {
      context.close();
    } else {
      device.onBadPacket(fault);
    }
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, MqttMessage packet) {
    packets++;
    Throwable fault = packet.decoderResult().cause();
    if (device != null) {
      if (fault == null) {
        device.onPacket(packet);
      } else {
        // The codec's words can quote the packet.
        device.onBadPacket(
            fault instanceof TooLongFrameException
                ? Framing.tooLarge(devices.maxPacketSize)
                : Framing.malformed());
      }
    } else if (fault == null && packet instanceof MqttConnectMessage connect) {
      onConnect.run();
      gate.onConnect();
      Connect asked = new Connect(connect);
      mqtt5 = asked.mqtt5;
      device = new Device(context.channel(), asked, devices, gate);
      device.start(onLoggedIn);
    } else if (fault instanceof MqttUnacceptableProtocolVersionException) {
      devices.status.onConnect(Refusal.UNSUPPORTED_VERSION);
      context
          .writeAndFlush(Answers.connAck(1, false, new PacketProperties()))
          .addListener(ChannelFutureListener.CLOSE);
    } else {
      context.close();
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof IdleStateEvent && device != null && !gate.isPaused()) {
      device.end(
          new Refusal(
              Refusal.KEEP_ALIVE_TIMEOUT,
              "the device has been silent for longer than its Keep Alive allows"));
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    if (device != null) {
      device.onClosed();
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (!(cause instanceof IOException)) {
      devices.status.onEvent(
          String.valueOf(context.channel().remoteAddress()),
          "bad_connection",
          cause.getCause() instanceof SSLException
              ? "the TLS handshake has failed"
              : "closed over " + cause.getClass().getName());
    }
    context.close();
  }
}
