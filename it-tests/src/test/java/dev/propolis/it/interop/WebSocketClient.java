package dev.propolis.it.interop;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Program;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.websocketx.BinaryWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketClientProtocolConfig;
import io.netty.handler.codec.http.websocketx.WebSocketClientProtocolHandler;
import io.netty.handler.ssl.SslHandler;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;

/** Exchanges MQTT packets with a {@code wss} listener, which sends each in a frame of its own. */
final class WebSocketClient implements AutoCloseable {
  final SSLEngine engine;

  private final EventLoopGroup thread = new NioEventLoopGroup(1);
  private final CompletableFuture<Void> upgraded = new CompletableFuture<>();
  private final BlockingQueue<String> frames = new LinkedBlockingQueue<>();
  private final Channel channel;

  WebSocketClient(int port, SSLContext tls) throws Exception {
    engine = tls.createSSLEngine("127.0.0.1", port);
    engine.setUseClientMode(true);
    WebSocketClientProtocolConfig upgrade =
        WebSocketClientProtocolConfig.newBuilder()
            .webSocketUri("wss://127.0.0.1:" + port + "/mqtt")
            .subprotocol("mqtt")
            .handshakeTimeoutMillis(Program.PATIENCE.toMillis())
            .build();
    channel =
        new Bootstrap()
            .group(thread)
            .channel(NioSocketChannel.class)
            .handler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel opened) {
                    SslHandler handshake = new SslHandler(engine);
                    handshake.setHandshakeTimeoutMillis(Program.PATIENCE.toMillis());
                    opened
                        .pipeline()
                        .addLast(
                            handshake,
                            new HttpClientCodec(),
                            new HttpObjectAggregator(8192),
                            new WebSocketClientProtocolHandler(upgrade),
                            new Reader());
                  }
                })
            .connect("127.0.0.1", port)
            .sync()
            .channel();
    upgraded.get(Program.PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }

  Packets.Packet exchange(byte[] packet) throws InterruptedException {
    channel.writeAndFlush(new BinaryWebSocketFrame(Unpooled.wrappedBuffer(packet))).sync();
    return read();
  }

  Packets.Packet read() throws InterruptedException {
    String frame = frames.poll(Program.PATIENCE.toSeconds(), TimeUnit.SECONDS);
    assertThat(frame).as("a packet").isNotNull();
    int lastOfLength = 1;
    while (frame.charAt(lastOfLength) >= 0x80) {
      lastOfLength++;
    }
    return new Packets.Packet(
        frame.charAt(0) >> 4, frame.charAt(0) & 0xF, frame.substring(lastOfLength + 1));
  }

  @Override
  public void close() {
    thread.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
  }

  private final class Reader extends SimpleChannelInboundHandler<BinaryWebSocketFrame> {
    @Override
    protected void channelRead0(ChannelHandlerContext context, BinaryWebSocketFrame frame) {
      frames.add(frame.content().toString(ISO_8859_1));
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
      if (event == WebSocketClientProtocolHandler.ClientHandshakeStateEvent.HANDSHAKE_COMPLETE) {
        upgraded.complete(null);
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      upgraded.completeExceptionally(cause);
    }
  }
}
