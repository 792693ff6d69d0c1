package dev.propolis.it.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.nimbusds.jose.util.JSONObjectUtils;
import java.io.BufferedReader;
import java.io.IOException;
import java.text.ParseException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * A Python or Node process that runs any number of {@link StockClient}s. Each line of its input is
 * an order in JSON, with the numbers of a {@code client} and a {@code call}, and what to {@code
 * do}. Each line of its output is an {@code event}: {@code done} for a call, with any {@code
 * error}; or for a client {@code connected}, {@code lost}, {@code notice} or {@code message}. A
 * payload has one character for each byte.
 */
public final class StockProgram implements AutoCloseable {
  private static final String PYTHON = System.getProperty("propolis.python", "");
  private static final String NODE_MODULES = System.getProperty("propolis.node-modules", "");

  private final Process process;
  private final AtomicLong numbers = new AtomicLong();
  private final Map<Long, StockClient> clients = new ConcurrentHashMap<>();
  private final Map<Long, CompletableFuture<Void>> calls = new ConcurrentHashMap<>();

  private StockProgram(ProcessBuilder command) throws IOException {
    process = command.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    Thread reader = new Thread(this::readEvents, "stock-program");
    reader.setDaemon(true);
    reader.start();
  }

  public static StockProgram paho() throws IOException {
    return new StockProgram(
        python(Program.ROOT.resolve("it-tests/python/stock_clients.py").toString()));
  }

  public static StockProgram mqttJs() throws IOException {
    return new StockProgram(
        node(Program.ROOT.resolve("it-tests/node/stock-clients.js").toString()));
  }

  /** Returns a command of a Python that has paho, or skips the test. */
  public static ProcessBuilder python(String... arguments) {
    assumeFalse(
        PYTHON.isEmpty(), "-Dpropolis.python names no interpreter; scripts/test provides one");
    return command(PYTHON, arguments);
  }

  /** Returns a command of a Node that has MQTT.js, or skips the test. */
  public static ProcessBuilder node(String... arguments) {
    assumeMqttJs();
    ProcessBuilder node = command("node", arguments);
    node.environment().put("NODE_PATH", NODE_MODULES);
    return node;
  }

  public static boolean hasMqttJs() {
    return !NODE_MODULES.isEmpty();
  }

  public static void assumeMqttJs() {
    assumeTrue(hasMqttJs(), "-Dpropolis.node-modules names no folder; scripts/test provides one");
  }

  /** Returns a client of MQTT 5 over TCP, with a clean session, that has yet to connect. */
  public StockClient client(Principal login, int port) throws IOException {
    long number = numbers.incrementAndGet();
    StockClient client = new StockClient(login, port, order -> call(number, order));
    clients.put(number, client);
    return client;
  }

  /** Its clients vanish, without DISCONNECT. */
  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
  }

  private CompletableFuture<Void> call(long client, Map<String, Object> order) {
    long call = numbers.incrementAndGet();
    CompletableFuture<Void> done = new CompletableFuture<>();
    calls.put(call, done);
    Map<String, Object> line = new HashMap<>(order);
    line.putAll(Map.of("client", client, "call", call));
    try {
      synchronized (process) {
        process
            .getOutputStream()
            .write((JSONObjectUtils.toJSONString(line) + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
      }
    } catch (IOException e) {
      done.completeExceptionally(e);
    }
    return done;
  }

  private void readEvents() {
    Exception end = new IOException("the program has ended");
    try (BufferedReader lines = process.inputReader(UTF_8)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        Map<String, Object> event = JSONObjectUtils.parse(line);
        if (!event.get("event").equals("done")) {
          clients.get((Long) event.get("client")).onEvent(event);
        } else if (event.get("error") instanceof String error) {
          calls.remove((Long) event.get("call")).completeExceptionally(new IOException(error));
        } else {
          calls.remove((Long) event.get("call")).complete(null);
        }
      }
    } catch (IOException | ParseException e) {
      end = e;
    }
    for (CompletableFuture<Void> call : calls.values()) {
      call.completeExceptionally(end);
    }
  }

  private static ProcessBuilder command(String program, String... arguments) {
    return new ProcessBuilder(Stream.concat(Stream.of(program), Stream.of(arguments)).toList());
  }
}
