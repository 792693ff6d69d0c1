package dev.propolis.proxy.internal.broker;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.stream.Stream;

/**
 * The exchanges that we have begun with the broker. Each waits its turn for a free Packet
 * Identifier and for the send quota (MQTT 5 section 4.9). Not thread-safe.
 */
final class PacketIds {

  /** Asks for any identifier that is free. */
  static final int ANY = 0;

  /** Of a PUBLISH at QoS 0. */
  static final int NONE = -1;

  private static final int HIGHEST = 65_535;

  /** {@code write} gets the identifier, and {@code answer} the broker's packet. */
  record Exchange(
      int id, boolean takesQuota, IntConsumer write, CompletableFuture<Object> answer) {}

  private final int quota;
  private final Deque<Exchange> waiting = new ArrayDeque<>();
  private final Map<Integer, Exchange> open = new HashMap<>();

  /** At QoS 2, an identifier keeps its share of the quota from PUBLISH to PUBCOMP. */
  private final Set<Integer> holdingQuota = new HashSet<>();

  private final Map<Integer, CompletableFuture<Object>> releasing = new HashMap<>();

  PacketIds(int quota) {
    this.quota = quota;
  }

  void add(Exchange exchange) {
    waiting.add(exchange);
    goOn();
  }

  /** Returns false if no exchange has this identifier. */
  boolean onAnswer(int id, Object answer, boolean awaitsRelease) {
    Exchange exchange = open.remove(id);
    if (exchange == null) {
      return false;
    }
    if (exchange.takesQuota() && !awaitsRelease) {
      holdingQuota.remove(id);
    }
    exchange.answer().complete(answer);
    goOn();
    return true;
  }

  /** Sends a PUBREL, which waits for nothing, unless one is on its way. */
  CompletableFuture<Object> release(int id, Runnable write) {
    if (!releasing.containsKey(id)) {
      releasing.put(id, new CompletableFuture<>());
      write.run();
    }
    return requireNonNull(releasing.get(id));
  }

  /** Returns false if no PUBREL has this identifier. */
  boolean onComplete(int id, Object answer) {
    CompletableFuture<Object> release = releasing.remove(id);
    if (release == null) {
      return false;
    }
    if (!open.containsKey(id)) {
      holdingQuota.remove(id);
    }
    release.complete(answer);
    goOn();
    return true;
  }

  void failAll(Throwable cause) {
    List<CompletableFuture<Object>> answers = new ArrayList<>(releasing.values());
    Stream.concat(open.values().stream(), waiting.stream())
        .forEach(each -> answers.add(each.answer()));
    releasing.clear();
    open.clear();
    waiting.clear();
    answers.forEach(answer -> answer.completeExceptionally(cause));
  }

  private void goOn() {
    for (Exchange next = waiting.peek(); next != null && mayBegin(next); next = waiting.peek()) {
      waiting.remove();
      int id = next.id() == ANY ? freeId() : next.id();
      if (id != NONE) {
        open.put(id, next);
      }
      if (next.takesQuota()) {
        holdingQuota.add(id);
      }
      next.write().accept(id);
    }
  }

  private boolean mayBegin(Exchange exchange) {
    return !(exchange.takesQuota() && holdingQuota.size() >= quota)
        && isFree(exchange.id() == ANY ? freeId() : exchange.id());
  }

  /** Devices count upwards, so they seldom have to wait for one of ours. */
  private int freeId() {
    int id = HIGHEST;
    while (id > 1 && !isFree(id)) {
      id--;
    }
    return id;
  }

  private boolean isFree(int id) {
    return !open.containsKey(id) && !holdingQuota.contains(id) && !releasing.containsKey(id);
  }
}
