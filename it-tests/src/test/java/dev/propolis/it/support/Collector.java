package dev.propolis.it.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.PropolisClient;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Gathers what a client receives. */
public final class Collector<T> implements Consumer<T> {
  private final BlockingQueue<T> items = new LinkedBlockingQueue<>();

  @Override
  public void accept(T item) {
    items.add(item);
  }

  public T next() throws InterruptedException {
    T item = items.poll(Program.PATIENCE.toSeconds(), TimeUnit.SECONDS);
    assertThat(item).as("the next item").isNotNull();
    return item;
  }

  public T next(Predicate<T> wanted) throws InterruptedException {
    T item = next();
    while (!wanted.test(item)) {
      item = next();
    }
    return item;
  }

  public List<T> rest() {
    return List.copyOf(items);
  }

  public static Collector<ReceivedMessage> subscribe(PropolisClient client, String filter) {
    Collector<ReceivedMessage> messages = new Collector<>();
    client.subscribe(filter, Qos.EXACTLY_ONCE, messages);
    return messages;
  }

  /**
   * Returns what a late subscriber finds on a topic. The broker looks for retained messages after
   * SUBACK, so a live one could pass those that are {@code awaited}.
   */
  public static List<String> retainedAt(PropolisClient reader, String topic, int awaited)
      throws InterruptedException {
    Collector<ReceivedMessage> messages = subscribe(reader, topic);
    List<String> found = new ArrayList<>();
    while (found.size() < awaited) {
      found.add(text(messages.next()));
    }
    reader.publish(topic, utf8("sentinel"));
    for (String next = text(messages.next());
        !next.equals("sentinel");
        next = text(messages.next())) {
      found.add(next);
    }
    return found;
  }

  public static byte[] utf8(Object text) {
    return text.toString().getBytes(UTF_8);
  }

  public static String text(ReceivedMessage message) {
    return new String(message.payload(), UTF_8);
  }
}
