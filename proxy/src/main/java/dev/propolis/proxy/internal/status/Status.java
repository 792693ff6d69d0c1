package dev.propolis.proxy.internal.status;

import dev.propolis.client.ClientEvent;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.rate.TokenBucket;
import dev.propolis.protocol.internal.wire.Printable;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.Gauge;
import io.prometheus.metrics.exporter.httpserver.HTTPServer;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Counts what happens, and logs what an operator should know. No metric names a client. */
public final class Status {

  private final PrometheusRegistry registry = new PrometheusRegistry();
  private final Gauge connections =
      Gauge.builder()
          .name("propolis_proxy_connections")
          .help("Devices that are connected to the broker")
          .register(registry);
  private final Counter connects =
      counter("connects", "CONNECT packets, by the reason code of their answer", "reason_code");
  private final Counter publishes =
      counter(
          "publishes", "Messages from devices, by the reason code of their answer", "reason_code");
  private final Counter deliveries = counter("deliveries", "Messages sent to devices", "level");
  private final Counter events = counter("events", "Gaps, dropped messages and failures", "kind");
  private final Consumer<String> log;
  // A broker or a device must not be able to fill the disk.
  private final TokenBucket lines = new TokenBucket(1000, Duration.ofMillis(100), System::nanoTime);
  private long unlogged;
  private volatile @Nullable HTTPServer server;

  public Status(Consumer<String> log) {
    this.log = log;
  }

  /** Serves {@code /metrics} until it is closed. */
  public void serve(InetSocketAddress address) throws IOException {
    server =
        HTTPServer.builder()
            .inetAddress(address.getAddress())
            .port(address.getPort())
            .registry(registry)
            .buildAndStart();
  }

  public void close() {
    Optional.ofNullable(server).ifPresent(HTTPServer::close);
  }

  public void onConnect(int reasonCode) {
    connects.labelValues(hex(reasonCode)).inc();
    if (reasonCode == 0) {
      connections.inc();
    }
  }

  public void onLeft() {
    connections.dec();
  }

  public void onPublish(int reasonCode) {
    publishes.labelValues(hex(reasonCode)).inc();
  }

  public void onDelivery(ProtectionLevel level) {
    deliveries.labelValues(level.label()).inc();
  }

  public void onEvent(String client, ClientEvent event) {
    onEvent(client, event.kind().name().toLowerCase(Locale.ROOT), event.toString());
  }

  public void onEvent(String client, String kind, String detail) {
    events.labelValues(kind).inc();
    log(client, detail);
  }

  public synchronized void log(String subject, String detail) {
    if (!lines.take()) {
      unlogged++;
      return;
    }
    if (unlogged > 0) {
      log.accept(unlogged + " lines were left out of the log");
      unlogged = 0;
    }
    log.accept(Printable.of(subject) + ": " + detail);
  }

  private Counter counter(String name, String help, String label) {
    return Counter.builder()
        .name("propolis_proxy_" + name)
        .help(help)
        .labelNames(label)
        .withoutExemplars()
        .register(registry);
  }

  private static String hex(int reasonCode) {
    return "0x" + HexFormat.of().withUpperCase().toHexDigits((byte) reasonCode);
  }
}
