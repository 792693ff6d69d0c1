package dev.propolis.tools.internal.stack.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.MessageDigest;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.commons.io.IOUtils;

/**
 * Serves a {@link StationPage} on loopback. The page shows opened messages, so its address holds a
 * secret against the machine's other users, and the Host header is checked against DNS rebinding.
 */
final class StationServer implements AutoCloseable {
  private static final String HTML = "text/html; charset=utf-8";
  private static final String TEXT = "text/plain; charset=utf-8";

  private final Station station;
  private final String caption;
  private final String styleSheet;
  private final String folder = "/" + Base64Url.encode(Entropy.bytes(16)) + "/";
  private final HttpServer server;
  // Browsers open connections ahead of need, and a silent one must not hold up the rest.
  private final ExecutorService threads = Executors.newFixedThreadPool(8);

  StationServer(Station station, String caption) throws IOException {
    this.station = station;
    this.caption = caption;
    styleSheet = IOUtils.toString(StationServer.class.getResource("station.css"), UTF_8);
    server =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getAllByName(StackFolder.HOST)[0], 0), 0);
    server.setExecutor(threads);
    server.createContext("/", this::answer);
    server.start();
  }

  String url() {
    return "http://" + host() + folder;
  }

  private String host() {
    return StackFolder.HOST + ":" + server.getAddress().getPort();
  }

  private void answer(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getRawPath();
    int slash = path.lastIndexOf('/') + 1;
    if (!List.of(host()).equals(exchange.getRequestHeaders().get("Host"))
        || !exchange.getRequestMethod().equals("GET")
        || !MessageDigest.isEqual(
            folder.getBytes(UTF_8), path.substring(0, slash).getBytes(UTF_8))) {
      send(exchange, 404, TEXT, "Open the address that propolis demo has printed.\n");
      return;
    }
    switch (path.substring(slash)) {
      case "" -> send(exchange, 200, HTML, page(/* live= */ true));
      case "paused" -> send(exchange, 200, HTML, page(/* live= */ false));
      case "station.css" -> send(exchange, 200, "text/css", styleSheet);
      default -> send(exchange, 404, TEXT, "There is no such page.\n");
    }
  }

  private String page(boolean live) {
    return new StationPage(station.snapshot()).html(caption, live);
  }

  private static void send(HttpExchange exchange, int status, String type, String text)
      throws IOException {
    try (exchange) {
      Headers headers = exchange.getResponseHeaders();
      headers.set("Content-Type", type);
      headers.set("Cache-Control", "no-store");
      headers.set("Referrer-Policy", "no-referrer");
      headers.set("X-Content-Type-Options", "nosniff");
      headers.set(
          "Content-Security-Policy",
          "default-src 'none'; style-src 'self'; img-src data:; frame-ancestors 'none'");
      byte[] body = text.getBytes(UTF_8);
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdown();
  }
}
