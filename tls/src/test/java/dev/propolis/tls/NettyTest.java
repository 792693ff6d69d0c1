package dev.propolis.tls;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.SupportedCipherSuiteFilter;
import java.io.ByteArrayOutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
class NettyTest {
  private final EventLoopGroup loop = new NioEventLoopGroup(1);
  private final CompletableFuture<SslHandler> accepted = new CompletableFuture<>();

  @AfterEach
  void stop() {
    loop.shutdownGracefully(0, 5, TimeUnit.SECONDS).syncUninterruptibly();
  }

  @ParameterizedTest
  @CsvSource({
    "TLSv1.3, OURS, OURS, 4000000, 65536",
    "TLSv1.2, OURS, OURS, 4000000, 65536",
    "TLSv1.3, JDK, OURS, 500000, 1000",
    "TLSv1.3, OURS, JDK, 500000, 1000",
    "TLSv1.3, OURS, OURS, 20000, 3",
    "TLSv1.2, OURS, OURS, 20000, 3"
  })
  void echoesLargeAndFragmentedTransfers(
      String protocol, Stack clientStack, Stack serverStack, int size, int fragment)
      throws Exception {
    SslContext servers =
        new JdkSslContext(
            serverStack.context(Identity.SERVER),
            false,
            null,
            SupportedCipherSuiteFilter.INSTANCE,
            null,
            ClientAuth.REQUIRE,
            null,
            false);
    SslHandler client =
        clients(clientStack.context(Identity.CLIENT), protocol)
            .newHandler(ByteBufAllocator.DEFAULT, "localhost", 0);
    byte[] data = Link.randomBytes(size, size);
    Collector echo = new Collector(size);
    Channel channel = connect(listen(servers, fragment), new Fragmenter(fragment), client, echo);

    // Written while the handshake is still under way.
    channel.writeAndFlush(Unpooled.wrappedBuffer(data)).sync();

    assertThat(Arrays.mismatch(echo.done.get(), data)).isEqualTo(-1);
    SslHandler server = accepted.get();
    assertThat(server.engine().getSession().getProtocol()).isEqualTo(protocol);
    assertThat(server.engine().getSession().getPeerCertificates())
        .containsExactly(Identity.CLIENT.chainArray());
    channel.close().sync();
    assertThat(server.sslCloseFuture().await().cause()).as("close_notify arrived").isNull();
  }

  @ParameterizedTest
  @BothProtocols
  void wrongHostFailsBothHandshakes(String protocol) throws Exception {
    SslContext servers =
        new JdkSslContext(
            Stack.OURS.context(Identity.SERVER),
            false,
            null,
            SupportedCipherSuiteFilter.INSTANCE,
            null,
            ClientAuth.NONE,
            null,
            false);
    SslHandler client =
        clients(Stack.OURS.context(), protocol)
            .newHandler(ByteBufAllocator.DEFAULT, "other.example", 0);
    connect(listen(servers, 65_536), client, new Collector(1));

    assertThat(client.handshakeFuture().await().cause())
        .isInstanceOf(SSLHandshakeException.class)
        .hasMessageContaining("other.example");
    assertThat(accepted.get().handshakeFuture().await().cause())
        .hasMessageContaining("certificate_unknown");
  }

  @Test
  void listenerBuiltInScopeExportsToItsClient() throws Exception {
    SslContext servers;
    ScopedTlsProvider scope =
        ScopedTlsProvider.install(ListenerFactory.class.getName(), Stack.EMPTY_CONTEXT);
    try (scope) {
      servers = ListenerFactory.create();
    }
    SslHandler client =
        clients(Stack.OURS.context(Identity.CLIENT), "TLSv1.3")
            .newHandler(ByteBufAllocator.DEFAULT, "localhost", 0);
    Stack.configure(client.engine(), p -> p.setApplicationProtocols(new String[] {"mqtt"}));
    connect(listen(servers, 65_536), client);
    client.handshakeFuture().sync();
    SslHandler server = accepted.get();
    server.handshakeFuture().sync();

    assertThat(Stack.export(server.engine(), Stack.EMPTY_CONTEXT))
        .isEqualTo(Stack.export(client.engine(), Stack.EMPTY_CONTEXT));
    assertThat(server.engine().getSession().getPeerCertificates())
        .containsExactly(Identity.CLIENT.chainArray());
    assertThat(server.applicationProtocol()).isEqualTo("mqtt");
  }

  /** Netty enables a list of suites that has none for pre-shared keys. */
  @ParameterizedTest
  @BothProtocols
  void listenerBuiltInScopeTakesAPreSharedKey(String protocol) throws Exception {
    ScopedTlsProvider scope =
        ScopedTlsProvider.install(ListenerFactory.class.getName(), PreSharedKeyTest.KNOWS_KEY);
    try (scope) {
      SSLContext keyed =
          Stack.builder().preSharedKey(PreSharedKeyTest.IDENTITY, PreSharedKeyTest.KEY).build();
      SslHandler client =
          clients(keyed, protocol).newHandler(ByteBufAllocator.DEFAULT, "localhost", 0);
      connect(listen(ListenerFactory.create(), 65_536), client);
      client.handshakeFuture().sync();
      SslHandler server = accepted.get();
      server.handshakeFuture().sync();

      assertThat(Stack.session(server.engine()).pskIdentity().orElseThrow())
          .isEqualTo(PreSharedKeyTest.IDENTITY);
    }
  }

  private static SslContext clients(SSLContext context, String protocol) {
    return new JdkSslContext(
        context,
        true,
        null,
        SupportedCipherSuiteFilter.INSTANCE,
        null,
        ClientAuth.NONE,
        new String[] {protocol},
        false);
  }

  private InetSocketAddress listen(SslContext context, int fragment) throws InterruptedException {
    ChannelInitializer<Channel> initializer =
        new ChannelInitializer<>() {
          @Override
          protected void initChannel(Channel channel) {
            SslHandler tls = context.newHandler(channel.alloc());
            channel.pipeline().addLast(new Fragmenter(fragment), tls, new Echo());
            accepted.complete(tls);
          }
        };
    return (InetSocketAddress)
        new ServerBootstrap()
            .group(loop)
            .channel(NioServerSocketChannel.class)
            .childHandler(initializer)
            .bind(InetAddress.getLoopbackAddress(), 0)
            .sync()
            .channel()
            .localAddress();
  }

  private Channel connect(InetSocketAddress address, ChannelHandler... handlers)
      throws InterruptedException {
    ChannelInitializer<Channel> initializer =
        new ChannelInitializer<>() {
          @Override
          protected void initChannel(Channel channel) {
            channel.pipeline().addLast(handlers);
          }
        };
    return new Bootstrap()
        .group(loop)
        .channel(NioSocketChannel.class)
        .handler(initializer)
        .connect(address)
        .sync()
        .channel();
  }

  /** Builds a listener's context as a broker does, with no way to pass in an SSLContext. */
  private static final class ListenerFactory {
    static SslContext create() throws Exception {
      return SslContextBuilder.forServer(Identity.keyManagerFactory("SunX509", Identity.SERVER))
          .sslProvider(SslProvider.JDK)
          .trustManager(Identity.trustManagerFactory())
          .clientAuth(ClientAuth.OPTIONAL)
          .ciphers(null, SupportedCipherSuiteFilter.INSTANCE)
          .sessionCacheSize(10)
          .applicationProtocolConfig(
              new ApplicationProtocolConfig(
                  ApplicationProtocolConfig.Protocol.ALPN,
                  ApplicationProtocolConfig.SelectorFailureBehavior.FATAL_ALERT,
                  ApplicationProtocolConfig.SelectedListenerFailureBehavior.FATAL_ALERT,
                  "mqtt"))
          .build();
    }
  }

  /** Hands on what arrives in pieces, however TCP delivered it. */
  private static final class Fragmenter extends SimpleChannelInboundHandler<ByteBuf> {
    private final int size;

    Fragmenter(int size) {
      this.size = size;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
      while (bytes.isReadable()) {
        context.fireChannelRead(bytes.readBytes(Math.min(size, bytes.readableBytes())));
      }
    }
  }

  private static final class Echo extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
      context.writeAndFlush(bytes).addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      context.close().addListener(ChannelFutureListener.FIRE_EXCEPTION_ON_FAILURE);
    }
  }

  private static final class Collector extends SimpleChannelInboundHandler<ByteBuf> {
    final CompletableFuture<byte[]> done = new CompletableFuture<>();
    private final ByteArrayOutputStream received = new ByteArrayOutputStream();
    private final int expected;

    Collector(int expected) {
      this.expected = expected;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
      received.writeBytes(ByteBufUtil.getBytes(bytes));
      if (received.size() >= expected) {
        done.complete(received.toByteArray());
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      done.completeExceptionally(cause);
    }
  }
}
