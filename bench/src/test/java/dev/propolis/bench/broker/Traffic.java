package dev.propolis.bench.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.propolis.bench.Samples;
import dev.propolis.it.support.Packets;
import dev.propolis.protocol.internal.wire.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One publisher and its subscribers. Messages are sealed before the clock starts, and opened and
 * compared after it stops, since a broker's clients have processors of their own.
 */
final class Traffic implements AutoCloseable {
  private static final int OVERHEAD_BYTES = 256;
  private static final int WINDOW = 200;

  /** HiveMQ drops QoS 0 messages that find more than 64 KiB waiting for their subscriber. */
  private static final int QOS_0_WINDOW_BYTES = 48 << 10;

  private final Party publisher;
  private final List<Party> subscribers = new ArrayList<>();
  private final List<String> topics;
  private final int qos;
  private final int size;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private long sentBefore;

  /** Messages take the topics in turn, and each is a filter of its own in every party's scope. */
  Traffic(Party.Kind kind, List<String> topics, int qos, int size, int fanOut) throws Exception {
    this.topics = topics;
    this.qos = qos;
    this.size = size;
    publisher = kind.connect(topics.toArray(String[]::new));
    for (int i = 0; i < fanOut; i++) {
      Party subscriber = kind.connect(topics.toArray(String[]::new));
      subscriber.raw().socket().setSoTimeout(20_000);
      assertThat(
              subscriber
                  .raw()
                  .exchange(Packets.subscribe(qos, topics.toArray(String[]::new)))
                  .tail(1))
          .containsExactly(qos);
      subscribers.add(subscriber);
    }
  }

  /**
   * Returns the same traffic on a broker without checks. It has the same client ids, by whose
   * hashes HiveMQ deals the queues out to its writer threads.
   */
  Traffic unchecked(Site site, int port) throws Exception {
    Iterator<String> ids =
        Stream.concat(Stream.of(publisher), subscribers.stream()).map(Party::clientId).iterator();
    return new Traffic(Party.unchecked(site, port, ids), topics, qos, size, subscribers.size());
  }

  /** Sends as fast as the slowest subscriber takes them, and returns deliveries a second. */
  double flood(int messages) throws Exception {
    Run run = new Run(messages, 0);
    long end =
        run.deliveries.stream()
            .mapToLong(inflow -> inflow.arrivalOf(messages - 1))
            .max()
            .orElseThrow();
    return 1e9 * messages * subscribers.size() / (end - run.start);
  }

  /** Returns each delivery's milliseconds since its message was due, whenever that was sent. */
  Samples pace(int messages, double perSecond) throws Exception {
    Run run = new Run(messages, 1e9 / perSecond);
    return new Samples(
        run.deliveries.stream()
            .flatMap(
                inflow ->
                    IntStream.range(0, messages)
                        .mapToObj(i -> (inflow.arrivalOf(i) - run.dueAt(i)) / 1e6))
            .toList());
  }

  /** Counts the deliveries of all runs so far. */
  long delivered() {
    return sentBefore * subscribers.size();
  }

  private final class Run {
    final List<Inflow> deliveries = new ArrayList<>();
    final long start;
    private final List<Inflow> answers = new ArrayList<>();
    private final List<Future<Void>> readers = new ArrayList<>();
    private final double intervalNanos;

    Run(int messages, double intervalNanos) throws Exception {
      this.intervalNanos = intervalNanos;
      Thread sender = Thread.currentThread();
      Runnable wake = () -> LockSupport.unpark(sender);
      subscribers.forEach(
          party ->
              deliveries.add(new Inflow(party.raw(), messages, largestPacket(), qos > 0, wake)));
      answers.addAll(deliveries);
      Inflow acknowledgements = new Inflow(publisher.raw(), qos * messages, 8, false, wake);
      if (qos > 0) {
        answers.add(acknowledgements);
      }
      int[] offsets = new int[messages + 1];
      byte[] packets = compose(offsets);
      System.gc();
      answers.forEach(inflow -> readers.add(threads.submit(inflow)));
      start = System.nanoTime();
      send(packets, offsets);
      for (Future<Void> reader : readers) {
        reader.get();
      }
      check(messages, acknowledgements);
      sentBefore += messages;
    }

    long dueAt(int message) {
      return start + (long) (message * intervalNanos);
    }

    private void send(byte[] packets, int[] offsets) throws Exception {
      int messages = offsets.length - 1;
      int window =
          qos == 0 ? Math.min(WINDOW, QOS_0_WINDOW_BYTES / (size + OVERHEAD_BYTES)) : WINDOW;
      for (int sent = 0; sent < messages; ) {
        int limit = Math.min(messages, slowest() + window);
        if (intervalNanos > 0) {
          limit = (int) Math.min(limit, 1 + (long) ((System.nanoTime() - start) / intervalNanos));
        }
        if (limit == messages || limit - sent > (intervalNanos > 0 ? 0 : window / 4)) {
          publisher
              .raw()
              .socket()
              .getOutputStream()
              .write(packets, offsets[sent], offsets[limit] - offsets[sent]);
          sent = limit;
        } else {
          LockSupport.parkNanos(
              intervalNanos > 0 ? Math.max(50_000, dueAt(sent) - System.nanoTime()) : 100_000_000);
          for (Future<Void> reader : readers) {
            if (reader.isDone()) {
              reader.get();
            }
          }
        }
      }
    }

    private int slowest() {
      int least = Integer.MAX_VALUE;
      for (Inflow inflow : answers) {
        least = Math.min(least, inflow.count());
      }
      return least;
    }

    private void check(int messages, Inflow acknowledgements) throws Exception {
      for (int i = 0; i < qos * messages; i++) {
        ByteBuffer body = acknowledgements.bodyOf(i);
        assertTrue(body.remaining() == 2 || body.get(2) == 0, "a message was refused");
      }
      for (int subscriber = 0; subscriber < subscribers.size(); subscriber++) {
        // MQTT keeps the order only within a topic.
        Map<String, Integer> next = new HashMap<>();
        IntStream.range(0, topics.size()).forEach(i -> next.put(topics.get(i), i));
        for (int i = 0; i < messages; i++) {
          ByteBuffer body = deliveries.get(subscriber).bodyOf(i);
          byte[] name = new byte[body.getShort()];
          body.get(name).position(body.position() + 2 * qos);
          int properties = body.get();
          String topic = new String(name, UTF_8);
          byte[] payload = Bytes.remainingIn(body.position(body.position() + properties));
          int number = next.merge(topic, topics.size(), Integer::sum) - topics.size();
          assertArrayEquals(
              payloadOf(number), subscribers.get(subscriber).open().apply(topic, payload));
        }
      }
    }
  }

  private byte[] compose(int[] offsets) throws Exception {
    ByteBuffer all = ByteBuffer.allocate(offsets.length * largestPacket());
    for (int i = 0; i + 1 < offsets.length; i++) {
      String topic = topics.get(i % topics.size());
      byte[] payload = publisher.seal().apply(topic, payloadOf(i));
      offsets[i + 1] = all.put(Packets.publish(2 * qos, topic, new byte[0], payload)).position();
      if (qos > 0) {
        all.putShort(all.position() - payload.length - 3, (short) (1 + i % 65_535));
      }
    }
    return all.array();
  }

  /** With padding. */
  private int largestPacket() {
    return size + size / 4 + 2 * OVERHEAD_BYTES;
  }

  /** HiveMQ compresses what it stores, so zeros would cost it less than any ciphertext does. */
  private byte[] payloadOf(int message) {
    long number = sentBefore + message;
    byte[] payload = new byte[size];
    new SplittableRandom(number).nextBytes(payload);
    return payload;
  }

  @Override
  public void close() throws IOException {
    threads.shutdownNow();
    publisher.close();
    for (Party subscriber : subscribers) {
      subscriber.close();
    }
  }
}
