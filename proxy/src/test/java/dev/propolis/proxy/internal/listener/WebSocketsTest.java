package dev.propolis.proxy.internal.listener;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.proxy.internal.status.Status;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.ChannelHandler;
import io.netty.channel.embedded.EmbeddedChannel;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.List;
import org.junit.jupiter.api.Test;

class WebSocketsTest {
  private static final int LARGE = 1 << 20;
  private static final byte[] PING = {(byte) 0x89, (byte) 0x80, 0, 0, 0, 0};

  private static EmbeddedChannel upgraded() {
    EmbeddedChannel channel =
        new EmbeddedChannel(
            WebSockets.handlers(new Origins(List.of(), true), LARGE, new Status(line -> {}))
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
    return channel;
  }

  @Test
  void largeFrameLeavesNoLargeBufferBehind() {
    EmbeddedChannel channel = upgraded();
    UnpooledByteBufAllocator memory = new UnpooledByteBufAllocator(false);
    channel.config().setAllocator(memory);

    // A binary frame, and the start of another.
    channel.writeInbound(
        memory
            .buffer()
            .writeShort(0x82FF)
            .writeLong(LARGE)
            .writeZero(4 + LARGE)
            .writeShort(0x82FE)
            .writeByte(1));

    assertThat(channel.releaseInbound()).isTrue();
    assertThat(memory.metric().usedHeapMemory()).isLessThan(1024);
  }

  @Test
  void pongsDoNotPileUpForADeviceThatDoesNotRead() {
    EmbeddedChannel channel = upgraded();
    channel.writeInbound(Unpooled.copiedBuffer(PING));
    assertThat(channel.releaseOutbound()).as("a Pong").isTrue();

    channel.unsafe().outboundBuffer().setUserDefinedWritability(1, false);
    channel.writeInbound(Unpooled.copiedBuffer(PING));
    assertThat(channel.releaseOutbound()).as("a Pong").isFalse();
  }
}
