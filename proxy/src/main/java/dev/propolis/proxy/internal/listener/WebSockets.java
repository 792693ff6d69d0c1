package dev.propolis.proxy.internal.listener;

import dev.propolis.proxy.internal.device.Framing;
import dev.propolis.proxy.internal.status.Status;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.MessageToMessageCodec;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.websocketx.BinaryWebSocketFrame;
import io.netty.handler.codec.http.websocketx.PingWebSocketFrame;
import io.netty.handler.codec.http.websocketx.TextWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocket13FrameDecoder;
import io.netty.handler.codec.http.websocketx.WebSocketDecoderConfig;
import io.netty.handler.codec.http.websocketx.WebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketFrameDecoder;
import io.netty.handler.codec.http.websocketx.WebSocketServerProtocolConfig;
import io.netty.handler.codec.http.websocketx.WebSocketServerProtocolHandler;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** MQTT over WebSocket (MQTT 5 section 6), on any path. */
@SuppressWarnings(
    "FutureReturnValueIgnored") // A failed write closes the channel, which we hear of.
final class WebSockets {

  private static final int MAX_REQUEST_BODY = 1024;

  private WebSockets() {}

  static List<ChannelHandler> handlers(Origins origins, int maxPacketSize, Status status) {
    return List.of(
        new HttpServerCodec(),
        new HttpObjectAggregator(MAX_REQUEST_BODY),
        new Upgrade(origins, status),
        new Pings(),
        new WebSocketServerProtocolHandler(
            WebSocketServerProtocolConfig.newBuilder()
                .websocketPath("/")
                .checkStartsWith(true)
                .subprotocols("mqtt,mqttv3.1")
                .maxFramePayloadLength(maxPacketSize)
                .build()),
        new Frames(maxPacketSize));
  }

  private static final class Upgrade extends SimpleChannelInboundHandler<FullHttpRequest> {
    private final Origins origins;
    private final Status status;

    Upgrade(Origins origins, Status status) {
      this.origins = origins;
      this.status = status;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
      int port = ((InetSocketAddress) context.channel().localAddress()).getPort();
      Optional<String> foreign =
          Stream.of(HttpHeaderNames.ORIGIN, HttpHeaderNames.SEC_WEBSOCKET_ORIGIN)
              .flatMap(name -> request.headers().getAll(name).stream())
              .filter(origin -> !origins.allow(origin, port))
              .findFirst();
      if (foreign.isPresent()) {
        status.onEvent(
            foreign.get(),
            "foreign_origin",
            "this web page is refused, since its origin is not listed");
        refuse(context, HttpResponseStatus.FORBIDDEN);
      } else if (request.decoderResult().isFailure()
          || !request
              .headers()
              .containsValue(HttpHeaderNames.UPGRADE, HttpHeaderValues.WEBSOCKET, true)) {
        refuse(context, HttpResponseStatus.UPGRADE_REQUIRED);
      } else {
        context.fireChannelRead(request.retain());
      }
    }

    private static void refuse(ChannelHandlerContext context, HttpResponseStatus status) {
      context
          .writeAndFlush(new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status))
          .addListener(ChannelFutureListener.CLOSE);
    }
  }

  /** Leaves a Ping unanswered while the device does not read, since the Pongs would pile up. */
  private static final class Pings extends SimpleChannelInboundHandler<PingWebSocketFrame> {
    @Override
    protected void channelRead0(ChannelHandlerContext context, PingWebSocketFrame ping) {
      if (context.channel().isWritable()) {
        context.fireChannelRead(ping.retain());
      }
    }
  }

  /** A frame can hold any part of a packet, or several. */
  private static final class Frames extends MessageToMessageCodec<WebSocketFrame, ByteBuf> {
    private final int maxPacketSize;

    Frames(int maxPacketSize) {
      this.maxPacketSize = maxPacketSize;
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
      if (event instanceof WebSocketServerProtocolHandler.HandshakeComplete) {
        context
            .pipeline()
            .replace(WebSocketFrameDecoder.class, null, new FrameDecoder(maxPacketSize));
      }
      context.fireUserEventTriggered(event);
    }

    @Override
    protected void encode(ChannelHandlerContext context, ByteBuf bytes, List<Object> frames) {
      frames.add(new BinaryWebSocketFrame(bytes.retain()));
    }

    @Override
    protected void decode(ChannelHandlerContext context, WebSocketFrame frame, List<Object> bytes) {
      if (frame instanceof TextWebSocketFrame) {
        context.close();
      } else {
        bytes.add(frame.content().retain());
      }
    }
  }

  private static final class FrameDecoder extends WebSocket13FrameDecoder {
    FrameDecoder(int maxPacketSize) {
      super(WebSocketDecoderConfig.newBuilder().maxFramePayloadLength(maxPacketSize).build());
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) throws Exception {
      super.channelRead(context, bytes);
      Framing.shrink(internalBuffer());
    }
  }
}
