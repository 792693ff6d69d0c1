package dev.propolis.proxy.internal.listener;

import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.proxy.internal.device.DeviceHandler;
import dev.propolis.proxy.internal.device.Devices;
import dev.propolis.proxy.internal.device.Framing;
import dev.propolis.proxy.internal.device.ReadGate;
import dev.propolis.proxy.internal.status.Status;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.mqtt.MqttDecoder;
import io.netty.handler.codec.mqtt.MqttEncoder;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The port that devices connect to. A connection's first byte tells MQTT from WebSocket. */
@SuppressWarnings(
    "FutureReturnValueIgnored") // A failed write closes the channel, which we hear of.
public final class Listener {

  private static final int MAX_BEFORE_LOGIN = 2_000;
  private static final long SECONDS_FOR_CONNECT = 10;
  private static final int CONNECT_HEADER = 0x10;
  private static final int LONGEST_CLIENT_ID = 65_535;
  private static final int LARGEST_READ = 16 * 1024;

  private final Devices devices;
  private final @Nullable SslContext tls;
  private final Origins origins;
  private final int maxPacketSize;
  private final Status status;

  private final Set<Channel> beforeLogin = ConcurrentHashMap.newKeySet();

  public Listener(
      Devices devices,
      @Nullable SslContext tls,
      Origins origins,
      int maxPacketSize,
      Status status) {
    this.devices = devices;
    this.tls = tls;
    this.origins = origins;
    this.maxPacketSize = maxPacketSize;
    this.status = status;
  }

  public Channel bind(InetSocketAddress address, EventLoopGroup threads) throws IOException {
    ChannelFuture bound =
        new ServerBootstrap()
            .group(threads)
            .channel(NioServerSocketChannel.class)
            .option(ChannelOption.SO_REUSEADDR, true)
            .childOption(ChannelOption.TCP_NODELAY, true)
            // A device with a Keep Alive of 0 can vanish too.
            .childOption(ChannelOption.SO_KEEPALIVE, true)
            .childOption(
                ChannelOption.RCVBUF_ALLOCATOR,
                new AdaptiveRecvByteBufAllocator(64, 1024, LARGEST_READ))
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    accept(channel);
                  }
                })
            .bind(address)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new IOException(
          "cannot listen on "
              + address.getHostString()
              + " port "
              + address.getPort()
              + ": "
              + Causes.describe(bound.cause()),
          bound.cause());
    }
    return bound.channel();
  }

  private void accept(Channel channel) {
    if (beforeLogin.size() >= MAX_BEFORE_LOGIN) {
      status.onEvent(
          String.valueOf(channel.remoteAddress()),
          "busy",
          "refused, since " + MAX_BEFORE_LOGIN + " connections have yet to log in");
      channel.close();
      return;
    }
    beforeLogin.add(channel);
    Future<?> timeout =
        channel.eventLoop().schedule(() -> channel.close(), SECONDS_FOR_CONNECT, TimeUnit.SECONDS);
    channel
        .closeFuture()
        .addListener(
            closed -> {
              beforeLogin.remove(channel);
              timeout.cancel(false);
            });
    ReadGate gate = devices.gateFor(channel);
    channel.pipeline().addLast(gate);
    if (tls != null) {
      channel.pipeline().addLast(tls.newHandler(channel.alloc()));
    }
    DeviceHandler handler =
        new DeviceHandler(
            devices, gate, () -> timeout.cancel(false), () -> beforeLogin.remove(channel));
    channel
        .pipeline()
        .addLast(
            // Packets that are ready together share a system call.
            new FlushConsolidationHandler(
                FlushConsolidationHandler.DEFAULT_EXPLICIT_FLUSH_AFTER_FLUSHES,
                /* consolidateWhenNoReadInProgress= */ true),
            new Carrier(),
            MqttEncoder.INSTANCE,
            new Framing(maxPacketSize, gate, handler),
            new MqttDecoder(maxPacketSize, LONGEST_CLIENT_ID, true),
            handler);
  }

  private final class Carrier extends ByteToMessageDecoder {
    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf bytes, List<Object> decoded) {
      if (bytes.getUnsignedByte(bytes.readerIndex()) != CONNECT_HEADER) {
        String last = context.name();
        for (ChannelHandler handler : WebSockets.handlers(origins, maxPacketSize, status)) {
          context.pipeline().addAfter(last, null, handler);
          last = context.pipeline().context(handler).name();
        }
      }
      context.pipeline().remove(this);
    }
  }
}
