package dev.propolis.proxy.internal.listener;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.proxy.internal.status.Status;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandler;
import io.netty.channel.embedded.EmbeddedChannel;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.List;
import org.junit.jupiter.api.Test;

class WebSocketsTest {
  private static final byte[] PING = {(byte) 0x89, (byte) 0x80, 0, 0, 0, 0};

  @Test
  void pongsDoNotPileUpForADeviceThatDoesNotRead() {
    EmbeddedChannel channel =
        new EmbeddedChannel(
            WebSockets.handlers(new Origins(List.of(), true), 1024, new Status(line -> {}))
                .toArray(ChannelHandler[]::new)) {
          @Override
          protected SocketAddress localAddress0() {
            return new InetSocketAddress(InetAddress.getLoopbackAddress(), 1883);
          }
        };
    channel.writeInbound(
        Unpooled.copiedBuffer(
            String.join(
                "\r\n",
                "GET / HTTP/1.1",
                "Host: localhost",
                "Connection: Upgrade",
                "Upgrade: websocket",
                "Sec-WebSocket-Version: 13",
                "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==",
                "\r\n"),
            US_ASCII));
    channel.releaseOutbound();

    channel.writeInbound(Unpooled.copiedBuffer(PING));
    assertThat(channel.releaseOutbound()).as("a Pong").isTrue();

    channel.unsafe().outboundBuffer().setUserDefinedWritability(1, false);
    channel.writeInbound(Unpooled.copiedBuffer(PING));
    assertThat(channel.releaseOutbound()).as("a Pong").isFalse();
  }
}
