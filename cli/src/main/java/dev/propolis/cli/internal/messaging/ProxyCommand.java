package dev.propolis.cli.internal.messaging;

import static java.util.Objects.requireNonNullElse;

import dev.propolis.proxy.internal.Proxy;
import dev.propolis.proxy.internal.ProxySettings;
import dev.propolis.tools.internal.common.CommandException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code propolis proxy}. */
@Command(
    name = "proxy",
    description =
        "Let any MQTT client use sealed and e2e topics, through a local port, until SIGTERM.")
public final class ProxyCommand implements Callable<Integer> {

  @Option(
      names = "--config",
      required = true,
      paramLabel = "FILE",
      description =
          "A client's properties file: the broker, the authorization server and whom to trust.")
  Path config;

  @Option(
      names = "--port",
      required = true,
      paramLabel = "N",
      description = "Takes MQTT 3.1.1 and 5, over TCP and WebSocket.")
  int port;

  @Option(
      names = "--no-login",
      description = "Make every connection the file's own client, without a User Name or Password.")
  boolean noLogin;

  @Option(
      names = "--bind",
      paramLabel = "ADDRESS",
      description = "Default: loopback. Any other needs TLS and a login.")
  InetAddress bind = InetAddress.getLoopbackAddress();

  @ArgGroup(exclusive = false)
  @Nullable TlsOptions tls;

  @Option(
      names = "--allow-origin",
      paramLabel = "ORIGIN",
      description = "Let web pages from here connect, and no others.")
  List<String> origins = new ArrayList<>();

  @Option(
      names = "--data",
      paramLabel = "D",
      description = "Holds the keys of lasting sessions. Default: FILE.sessions.")
  @Nullable Path data;

  @Option(
      names = "--max-packet-size",
      paramLabel = "BYTES",
      description = "In either direction. Default: 32 MiB.")
  int maxPacketSize = ProxySettings.DEFAULT_MAX_PACKET_SIZE;

  @Option(
      names = "--metrics-port",
      paramLabel = "N",
      description = "Serve /metrics on loopback, for Prometheus.")
  @Nullable Integer metricsPort;

  @Option(
      names = "--no-provenance",
      description = "Add no User Properties with a message's level, origin and time.")
  boolean noProvenance;

  @Option(
      names = "--max-silence",
      paramLabel = "SECONDS",
      description = "How long a query may be silent before its subscribers are told. Default: 60.")
  int maxSilence = ProxySettings.DEFAULT_MAX_SILENCE_SECONDS;

  static final class TlsOptions {
    @Option(
        names = "--tls-cert",
        required = true,
        paramLabel = "FILE",
        description = "The PEM certificates that devices are shown.")
    Path chain;

    @Option(
        names = "--tls-key",
        required = true,
        paramLabel = "FILE",
        description = "Their key, as unencrypted PKCS#8 in PEM.")
    Path key;
  }

  @Override
  public Integer call() throws IOException, CommandException, InterruptedException {
    Proxy proxy =
        new Proxy(
            new ProxySettings(
                config,
                new InetSocketAddress(bind, checked("--port", port)),
                !noLogin,
                tls == null ? null : new ProxySettings.Tls(tls.chain, tls.key),
                origins,
                requireNonNullElse(data, ProxySettings.defaultData(config)),
                maxPacketSize,
                metricsPort == null
                    ? OptionalInt.empty()
                    : OptionalInt.of(checked("--metrics-port", metricsPort)),
                !noProvenance,
                Duration.ofSeconds(maxSilence)),
            line -> System.err.println("propolis: " + line));
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  proxy.close();
                  // A stop that was asked for is a success, which the JVM would report as 143.
                  Runtime.getRuntime().halt(0);
                }));
    System.out.println("ready");
    Thread.currentThread().join();
    return 0;
  }

  private static int checked(String option, int port) throws CommandException {
    if (port < 1 || port > 65_535) {
      throw new CommandException(option + " must be from 1 to 65535");
    }
    return port;
  }
}
