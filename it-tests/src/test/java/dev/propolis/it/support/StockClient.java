package dev.propolis.it.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.nimbusds.jose.util.JSONObjectUtils;
import java.io.IOException;
import java.text.ParseException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;

/** One client of a {@link StockProgram}. With a lasting session it reconnects by itself. */
public final class StockClient implements AutoCloseable {
  /** A stock client may ignore the Receive Maximum. */
  private static final int MAX_UNANSWERED = 8;

  /** A message as it has arrived, with its User Properties. */
  public record Arrival(
      String topic, String payload, int qos, boolean retain, Map<String, Object> properties) {
    public String level() {
      return (String) properties.getOrDefault("propolis-level", "plain");
    }
  }

  public final Collector<Arrival> arrivals = new Collector<>();

  /** All that has befallen its connections. */
  public final Queue<String> history = new ConcurrentLinkedQueue<>();

  private final Function<Map<String, Object>, CompletableFuture<Void>> program;
  private final Map<String, Object> settings = new HashMap<>();
  private final AtomicInteger connections = new AtomicInteger();
  private final Deque<CompletableFuture<Void>> latestPublishes = new ArrayDeque<>();
  private CompletableFuture<Void> lastTurn = CompletableFuture.completedFuture(null);
  private volatile Consumer<Arrival> handler = arrivals;
  private volatile Runnable onOutage = () -> {};

  StockClient(
      Principal login, int port, Function<Map<String, Object>, CompletableFuture<Void>> program)
      throws IOException {
    this.program = program;
    settings.putAll(
        Map.of(
            "do",
            "connect",
            "port",
            port,
            "name",
            login.name(),
            "secret",
            login.secret(),
            "client_id",
            "",
            "mqtt5",
            true,
            "websocket",
            false,
            "lasting",
            false));
  }

  public StockClient mqtt5(boolean mqtt5) {
    settings.put("mqtt5", mqtt5);
    return this;
  }

  public StockClient websocket(boolean websocket) {
    settings.put("websocket", websocket);
    return this;
  }

  public StockClient clientId(String id) {
    settings.put("client_id", id);
    return this;
  }

  public StockClient lasting(String id) {
    settings.put("lasting", true);
    return clientId(id);
  }

  /** Sets a Will of QoS 1. */
  public StockClient will(String topic, String payload, boolean retain) {
    settings.put("will", Map.of("topic", topic, "payload", payload, "qos", 1, "retain", retain));
    return this;
  }

  /** Takes the messages in place of {@link #arrivals}. */
  public StockClient onMessage(Consumer<Arrival> taker) {
    handler = taker;
    return this;
  }

  /** Hears of each end and each start of a connection. */
  public StockClient onOutage(Runnable listener) {
    onOutage = listener;
    return this;
  }

  public StockClient connect() {
    call(settings);
    awaitConnectionAfter(0);
    return this;
  }

  public StockClient subscribe(String filter, int qos) {
    call(Map.of("do", "subscribe", "filter", filter, "qos", qos));
    return this;
  }

  public void unsubscribe(String filter) {
    call(Map.of("do", "unsubscribe", "filter", filter));
  }

  public CompletableFuture<Void> publish(String topic, String payload, int qos) {
    return publish(topic, payload, qos, false, Map.of());
  }

  /** Keeps the order of the calls. The future completes with the last acknowledgement. */
  public synchronized CompletableFuture<Void> publish(
      String topic, String payload, int qos, boolean retain, Map<String, String> properties) {
    Map<String, Object> order =
        new HashMap<>(
            Map.of(
                "do", "publish", "topic", topic, "payload", payload, "qos", qos, "retain", retain));
    if (!properties.isEmpty()) {
      order.put("properties", properties);
    }
    CompletableFuture<Void> room =
        latestPublishes.size() < MAX_UNANSWERED
            ? lastTurn
            : latestPublishes.remove().exceptionally(failure -> null);
    // Not on the thread that reads the program's output, since a full pipe would block both.
    CompletableFuture<Void> answered = new CompletableFuture<>();
    lastTurn =
        lastTurn.runAfterBothAsync(
            room,
            () -> {
              var unused =
                  program
                      .apply(order)
                      .whenComplete(
                          (done, failure) -> {
                            if (failure == null) {
                              answered.complete(null);
                            } else {
                              answered.completeExceptionally(failure);
                            }
                          });
            });
    var unused =
        lastTurn.exceptionally(
            failure -> {
              answered.completeExceptionally(failure);
              return null;
            });
    latestPublishes.add(answered);
    return answered;
  }

  /** Breaks the connection, without DISCONNECT. */
  public void breakConnection() {
    call(Map.of("do", "break"));
  }

  /** Breaks a lasting session's connection, and waits for the next. */
  public void reconnect() {
    int earlier = connections.get();
    breakConnection();
    awaitConnectionAfter(earlier);
  }

  public int connections() {
    return connections.get();
  }

  @Override
  public void close() {
    call(Map.of("do", "disconnect"));
  }

  void onEvent(Map<String, Object> event) throws ParseException {
    String kind = (String) event.get("event");
    if (kind.equals("message")) {
      handler.accept(
          new Arrival(
              (String) event.get("topic"),
              (String) event.get("payload"),
              JSONObjectUtils.getInt(event, "qos"),
              (Boolean) event.get("retain"),
              JSONObjectUtils.getJSONObject(event, "properties")));
      return;
    }
    history.add((kind + " " + event.getOrDefault("text", "")).strip());
    onOutage.run();
    if (kind.equals("connected")) {
      connections.incrementAndGet();
    }
  }

  private void awaitConnectionAfter(int earlier) {
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .atMost(Program.PATIENCE)
        .untilAsserted(
            () ->
                assertThat(connections.get())
                    .as("connections, after %s", history)
                    .isGreaterThan(earlier));
  }

  private void call(Map<String, Object> order) {
    assertThat(program.apply(order))
        .as("%s, after %s", order.get("do"), history)
        .succeedsWithin(Program.PATIENCE);
  }
}
