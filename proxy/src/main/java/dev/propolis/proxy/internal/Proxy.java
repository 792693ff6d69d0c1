package dev.propolis.proxy.internal;

import static java.util.Objects.requireNonNull;

import dev.propolis.client.internal.bootstrap.Access;
import dev.propolis.client.internal.bootstrap.FileSettings;
import dev.propolis.client.internal.bootstrap.PemIdentity;
import dev.propolis.client.internal.bootstrap.Profile;
import dev.propolis.client.internal.bootstrap.PropertiesFile;
import dev.propolis.client.internal.credentials.TokenSource;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.Threads;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.proxy.internal.device.Devices;
import dev.propolis.proxy.internal.listener.Listener;
import dev.propolis.proxy.internal.listener.Origins;
import dev.propolis.proxy.internal.login.Login;
import dev.propolis.proxy.internal.login.Logins;
import dev.propolis.proxy.internal.status.Status;
import dev.propolis.proxy.internal.store.SessionStore;
import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.DirectoryIteratorException;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** A running proxy. */
public final class Proxy implements AutoCloseable {

  private static final Duration TIME_TO_STOP = Duration.ofSeconds(10);

  private final EventLoopGroup threads =
      new NioEventLoopGroup(
          Runtime.getRuntime().availableProcessors(),
          new DefaultThreadFactory("propolis-proxy", true));
  private final Status status;
  private final Logins logins;
  private final SessionStore store;
  private final Devices devices;
  private final Channel port;

  /** Starts it. {@code log} gets lines that hold no secret or payload. */
  public Proxy(ProxySettings settings, Consumer<String> log) throws IOException {
    status = new Status(log);
    Access access = accessOf(settings);
    Origins origins = new Origins(settings.origins(), settings.login());
    SslContext tls = tlsOf(settings.tls());
    try {
      store = new SessionStore(settings.data(), Clock.systemUTC());
    } catch (IOException e) {
      throw new IOException(
          "cannot keep lasting sessions in "
              + settings.data()
              + " ("
              + Causes.describe(e)
              + "); name another folder with --data",
          e);
    }
    logins =
        new Logins(
            login -> tokensOf(login, access, settings.login()), settings.login(), System::nanoTime);
    devices =
        new Devices(
            access.route(),
            logins,
            store,
            status,
            settings.maxPacketSize(),
            settings.provenance(),
            settings.maxSilence());
    port =
        new Listener(devices, tls, origins, settings.maxPacketSize(), status)
            .bind(settings.address(), threads);
    try {
      if (settings.metricsPort().isPresent()) {
        status.serve(
            new InetSocketAddress(
                InetAddress.getLoopbackAddress(), settings.metricsPort().getAsInt()));
      }
    } catch (IOException e) {
      close();
      throw new IOException(
          "cannot serve the metrics on port "
              + settings.metricsPort().getAsInt()
              + ": "
              + Causes.describe(e),
          e);
    }
    var unused =
        threads.scheduleWithFixedDelay(
            () -> Threads.POOL.execute(this::sweep),
            0,
            SessionStore.SWEEP_INTERVAL.toSeconds(),
            TimeUnit.SECONDS);
  }

  public int port() {
    return ((InetSocketAddress) port.localAddress()).getPort();
  }

  /**
   * Ends every connection, having passed on what its device has sent. The broker publishes the
   * Wills.
   */
  @Override
  public void close() {
    port.close().awaitUninterruptibly();
    logins.close();
    devices
        .disconnectAll()
        .completeOnTimeout(null, TIME_TO_STOP.toMillis(), TimeUnit.MILLISECONDS)
        .join();
    threads.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
    status.close();
  }

  private static Access accessOf(ProxySettings settings) {
    PropertiesFile file = PropertiesFile.read(settings.config());
    Profile profile =
        settings.login() ? FileSettings.ofAnyClient(file) : FileSettings.ofClient(file);
    if (settings.login() && !profile.namesServer()) {
      throw Failures.invalid(
          file.path() + ": as.url is missing, and only the authorization server can check a login");
    }
    Access access = profile.load();
    if (profile.mqtt311 || access.route().handsOver()) {
      throw Failures.invalid(
          file.path()
              + ": the proxy speaks MQTT 5 to the broker, with the proof method exporter or challenge, so that no device sees a renewal");
    }
    return access;
  }

  private TokenSource tokensOf(Login login, Access access, boolean ofItsOwn) {
    Events events =
        new Events(
            event ->
                status.onEvent(
                    ofItsOwn ? requireNonNull(login.name()) : "the proxy's client", event));
    return ofItsOwn
        ? access.tokensOf(
            requireNonNull(login.name()),
            login.secret(),
            login.clientIdSuffix(),
            login.sessionExpiry(),
            events)
        : access.ownTokens(login.clientIdSuffix(), login.sessionExpiry(), events);
  }

  private static @Nullable SslContext tlsOf(ProxySettings.@Nullable Tls files) throws SSLException {
    return files == null
        ? null
        : SslContextBuilder.forServer(
                PemIdentity.read(files.chain(), files.key()).keyManagers().get(0))
            .protocols("TLSv1.3", "TLSv1.2")
            .build();
  }

  private void sweep() {
    try {
      store.sweep();
    } catch (IOException | DirectoryIteratorException e) {
      status.log("expired sessions", "cannot remove them: " + Causes.describe(e));
    }
  }
}
