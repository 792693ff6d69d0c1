package dev.propolis.client.internal.incoming;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.datatypes.Mqtt5UserProperty;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import dev.propolis.client.ClientEvent;
import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.support.MqttMessages;
import dev.propolis.client.internal.support.SerialExecutor;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The packets that wait for the handlers. It holds the broker back when they take much memory. */
public final class InboundQueue {
  /** About what a packet takes besides its topic and payload. */
  private static final int OVERHEAD = 512;

  /** Reading pauses at the first size, but goes on up to the second while an answer is awaited. */
  public record Limits(long pauseAtBytes, long maxBytes) {
    /** For a client that has the JVM more or less to itself. */
    public static final Limits DEFAULT =
        new Limits(
            64L << 20,
            Math.max(320L << 20, Math.min(1L << 30, Runtime.getRuntime().maxMemory() / 2)));
  }

  private final long pauseAtBytes;
  private final long maxBytes;
  private final Consumer<Boolean> pauseReading;
  private final Events events;
  private final Executor handlers = new SerialExecutor();
  private long bytes;
  private long bytesAtQos0;
  private int awaitedAnswers;
  private boolean paused;
  private long discarded;

  public InboundQueue(Limits limits, Consumer<Boolean> pauseReading, Events events) {
    pauseAtBytes = limits.pauseAtBytes();
    maxBytes = limits.maxBytes();
    this.pauseReading = pauseReading;
    this.events = events;
  }

  /**
   * Gives the packet its turn. If there is no room, it returns false at QoS 0 and otherwise throws.
   */
  public synchronized boolean add(Mqtt5Publish packet, Runnable turn) {
    long size = sizeOf(packet);
    long sizeAtQos0 = packet.getQos() == MqttQos.AT_MOST_ONCE ? size : 0;
    if (sizeAtQos0 > 0 && (bytesAtQos0 >= maxBytes / 2 || bytes >= maxBytes)) {
      discarded++;
      return false;
    }
    if (bytes >= maxBytes) {
      throw new PropolisException(
          PropolisException.Kind.QUEUE_FULL,
          (maxBytes >> 20) + " MiB of messages already wait for the handlers",
          null);
    }
    bytes += size;
    bytesAtQos0 += sizeAtQos0;
    handlers.execute(
        () -> {
          remove(size, sizeAtQos0);
          turn.run();
        });
    if (paused) {
      // This may be a new connection, which reads until it is told not to.
      pauseReading.accept(true);
    }
    adjust();
    return true;
  }

  /**
   * The broker's answer is behind the packets that are unread, and a handler may be waiting for it.
   */
  public synchronized <T> CompletableFuture<T> readUntil(CompletableFuture<T> answer) {
    awaitedAnswers++;
    adjust();
    var unused = answer.whenComplete((result, failure) -> onAnswered());
    return answer;
  }

  boolean readWhile(BooleanSupplier awaitingAnswer) {
    CompletableFuture<Void> answer = readUntil(new CompletableFuture<>());
    try {
      return awaitingAnswer.getAsBoolean();
    } finally {
      answer.complete(null);
    }
  }

  private synchronized void onAnswered() {
    awaitedAnswers--;
    adjust();
  }

  private synchronized void remove(long size, long sizeAtQos0) {
    bytes -= size;
    bytesAtQos0 -= sizeAtQos0;
    if (discarded > 0 && bytesAtQos0 < pauseAtBytes) {
      events.report(
          ClientEvent.Kind.QUEUE_OVERFLOW,
          null,
          "the client has dropped "
              + discarded
              + " messages of QoS 0, since its handlers are too slow");
      discarded = 0;
    }
    adjust();
  }

  private void adjust() {
    boolean full = bytes >= pauseAtBytes && awaitedAnswers == 0;
    if (full != paused) {
      paused = full;
      pauseReading.accept(full);
    }
  }

  private static long sizeOf(Mqtt5Publish packet) {
    long properties = packet.getCorrelationData().map(ByteBuffer::remaining).orElse(0);
    for (Mqtt5UserProperty each : packet.getUserProperties().asList()) {
      properties +=
          OVERHEAD / 4
              + each.getName().toByteBuffer().remaining()
              + each.getValue().toByteBuffer().remaining();
    }
    return OVERHEAD
        + properties
        + packet.getTopic().toByteBuffer().remaining()
        + MqttMessages.sizeOf(packet);
  }
}
