package dev.propolis.it.model;

import dev.propolis.it.support.BrokerCopy;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.ProxyProcess;
import dev.propolis.it.support.StockProgram;
import dev.propolis.it.support.TestStack;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;

/**
 * Plays random histories side by side on a stack of their own. What befalls the servers befalls all
 * of them, each in the state that it has reached.
 */
public final class Histories implements AutoCloseable {
  private static final int STEPS_BETWEEN_UPSETS = 4;

  /** What befalls the servers. */
  public enum Upset {
    /** The grants of all who are away end, and the others renew theirs. */
    GRANTS_EXPIRE,
    /** The authorization server is killed, and is away until every grant has ended. */
    SERVER_STOPS,
    BROKER_RESTARTS
  }

  /** {@code failures} has, by seed, the story of each history that went wrong. */
  public record Outcome(int histories, int messages, Map<Long, String> failures) {}

  private interface Part {
    void play(History history) throws Exception;
  }

  private final Duration lifetime;
  private final Path dir;
  private final TestStack stack;
  private final BrokerCopy broker;
  private final ExecutorService players;
  private final Map<Long, History> running = new ConcurrentHashMap<>();
  private final Map<Long, String> failures = new ConcurrentHashMap<>();
  private StockProgram stockClients;
  private ProxyProcess proxy;

  /** {@code atOnce} histories take their steps at the same time. */
  public Histories(Path dir, Duration tokenLifetime, int atOnce) throws Exception {
    lifetime = tokenLifetime;
    this.dir = dir;
    players = Executors.newFixedThreadPool(atOnce);
    stack = new TestStack(dir.resolve("stack"), "--token-lifetime", lifetime.toSeconds());
    stack.seal("model/+/sealed/#");
    stack.api("PUT", "/protections", "filter", "model/+/e2e/#", "level", "e2e");
    broker = new BrokerCopy(stack, dir.resolve("broker")).start();
  }

  /**
   * Plays {@code count} histories from that of {@code firstSeed} on, through these upsets. No seed
   * may come twice. The actors of the last {@code proxied} of them are MQTT.js clients behind the
   * proxy.
   */
  public Outcome play(long firstSeed, int count, int proxied, List<Upset> upsets) throws Exception {
    if (proxied > 0 && proxy == null) {
      stockClients = StockProgram.mqttJs();
      proxy = new ProxyProcess(stack, broker.port, dir);
    }
    failures.clear();
    List<Callable<Object>> starts = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      long seed = firstSeed + i;
      Function<Principal, Actor> cast =
          i < count - proxied
              ? principal -> new JavaActor(principal, broker.port)
              : principal -> new ProxiedActor(principal, stockClients, proxy);
      starts.add(() -> running.put(seed, new History(stack, broker, seed, cast)));
    }
    for (Future<Object> start : players.invokeAll(starts)) {
      start.get();
    }
    for (Upset upset : upsets) {
      inEach(history -> history.play(STEPS_BETWEEN_UPSETS));
      befall(upset);
      inEach(history -> history.recover(upset.toString()));
    }
    inEach(
        history -> {
          history.play(STEPS_BETWEEN_UPSETS);
          history.finish();
          history.close();
        });
    int messages = running.values().stream().mapToInt(History::messages).sum();
    running.clear();
    return new Outcome(count, messages, new TreeMap<>(failures));
  }

  @Override
  public void close() throws IOException {
    players.shutdownNow();
    running.values().forEach(History::close);
    try (stack;
        broker) {
      if (proxy != null) {
        stockClients.close();
        proxy.close();
      }
    }
  }

  private void befall(Upset upset) throws Exception {
    switch (upset) {
      case GRANTS_EXPIRE -> Thread.sleep(lifetime.toMillis());
      case SERVER_STOPS -> {
        stack.killServer();
        for (int third = 0; third < 3; third++) {
          inEach(History::publishThroughOutage);
          Thread.sleep(lifetime.toMillis() / 3);
        }
        inEach(History::publishThroughOutage);
        stack.restartServer();
      }
      case BROKER_RESTARTS -> {
        broker.close();
        inEach(History::publishThroughOutage);
        broker.start();
      }
    }
  }

  private void inEach(Part part) throws InterruptedException {
    List<Callable<Object>> parts = new ArrayList<>();
    running.forEach(
        (seed, history) ->
            parts.add(
                () -> {
                  try {
                    part.play(history);
                  } catch (Exception | AssertionError e) {
                    failures.put(seed, history + "\n" + e);
                    running.remove(seed);
                    history.close();
                  }
                  return null;
                }));
    players.invokeAll(parts);
  }
}
