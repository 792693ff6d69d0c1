package dev.propolis.proxy.internal.device;

import dev.propolis.proxy.internal.memory.HeapBudget;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Stops reading from a device while too much of what it has sent still waits, or while its large
 * packet waits for room in the {@link HeapBudget}. It is first in the pipeline, since a decoder
 * with half a packet would otherwise read on. Thread-safe.
 */
public final class ReadGate extends ChannelDuplexHandler {

  /** All that a stranger can make us hold. It leaves room for a Will of the largest size. */
  static final int MAX_BYTES_BEFORE_LOGIN = 128 * 1024;

  private static final int PAUSE_AT_BYTES = 256 * 1024;

  /** While the budget is spent. */
  private static final int PAUSE_EARLY_AT_BYTES = 16 * 1024;

  /** About what a packet takes beside its bytes. */
  private static final int OVERHEAD = 1024;

  // A read can bring this many at most, but a WebSocket frame any number.
  private static final int MAX_PACKETS = 20_000;
  private static final int MAX_PACKETS_BEFORE_LOGIN = 2_500;

  private final Channel channel;
  private final HeapBudget budget;
  private final HeapBudget.Share share;

  /** Those that TLS or WebSocket holds, and those of half a packet. */
  private long carriedBytes;

  private long unframedBytes;

  /** Null unless a large packet waits for room. */
  private @Nullable Future<?> ticks;

  private long bytesBeforeLogin;
  private boolean connecting;
  private boolean loggedIn;
  private volatile boolean discarding;
  private long waitingBytes;
  private int waitingPackets;
  private volatile boolean paused;
  private volatile Runnable onPaused = () -> {};

  public ReadGate(Channel channel, HeapBudget budget) {
    this.channel = channel;
    this.budget = budget;
    share = budget.fromDevice(() -> channel.eventLoop().execute(this::adjust), this::close);
  }

  boolean isPaused() {
    return paused;
  }

  /** Whether more packets have come at once than pausing can hold back. */
  synchronized boolean isOverrun() {
    return waitingPackets >= (loggedIn ? MAX_PACKETS : MAX_PACKETS_BEFORE_LOGIN);
  }

  synchronized void onConnect() {
    connecting = true;
  }

  synchronized void onLoggedIn(Runnable whenPaused) {
    loggedIn = true;
    onPaused = whenPaused;
    onPartial();
  }

  /** TLS and WebSocket have passed on what they held, and this much is no whole packet yet. */
  synchronized void onFramed(int bytesLeft) {
    carriedBytes = 0;
    unframedBytes = bytesLeft;
    onPartial();
  }

  /** Reads on, and passes nothing on. */
  synchronized void discard() {
    discarding = true;
    adjust();
  }

  /**
   * The device's session has ended. Its share lasts until the connection has closed too, since the
   * decoders hold half a packet for as long as that lingers.
   */
  void onEnded() {
    if (channel.isOpen()) {
      channel.closeFuture().addListener(closed -> release());
    } else {
      release();
    }
  }

  private synchronized void release() {
    share.close();
    adjust();
  }

  /** Counts a packet, and returns what to run when it no longer waits. */
  synchronized Runnable hold(int size) {
    // A stranger has limits of its own, and must not use up what the devices share.
    Runnable free = loggedIn ? share.onPacket((long) OVERHEAD + size) : () -> {};
    add(1, size);
    return () -> {
      free.run();
      add(-1, size);
    };
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) {
    if (discarding) {
      ((ByteBuf) bytes).release();
      return;
    }
    int size = ((ByteBuf) bytes).readableBytes();
    carry(size);
    context.fireChannelRead(bytes);
    if (!count(size)) {
      var unused = context.close();
    }
  }

  @Override
  public void read(ChannelHandlerContext context) {
    if (!paused) {
      context.read();
    }
  }

  private synchronized void carry(int size) {
    carriedBytes += size;
  }

  /** Returns false if the limit has passed with no CONNECT. */
  private synchronized boolean count(int size) {
    if (!loggedIn) {
      bytesBeforeLogin += size;
    }
    onPartial();
    return connecting || loggedIn || bytesBeforeLogin <= MAX_BYTES_BEFORE_LOGIN;
  }

  private synchronized void add(int packets, int size) {
    waitingPackets += packets;
    waitingBytes += (long) packets * (OVERHEAD + size);
    adjust();
  }

  private void onPartial() {
    if (loggedIn) {
      share.onPartial(carriedBytes + unframedBytes);
    }
    adjust();
  }

  private void close() {
    var unused = channel.close();
  }

  private synchronized void adjust() {
    boolean awaitsRoom = share.isWaiting();
    if (awaitsRoom && ticks == null) {
      ticks =
          channel
              .eventLoop()
              .scheduleWithFixedDelay(
                  share::onWaiting, 0, HeapBudget.TICK_MILLIS, TimeUnit.MILLISECONDS);
    } else if (!awaitsRoom && ticks != null) {
      ticks.cancel(false);
      ticks = null;
    }
    int pauseAt = budget.isSpent() ? PAUSE_EARLY_AT_BYTES : PAUSE_AT_BYTES;
    boolean full =
        !discarding
            && (awaitsRoom
                || waitingBytes >= (paused ? pauseAt / 2 : pauseAt)
                || (!loggedIn && bytesBeforeLogin > MAX_BYTES_BEFORE_LOGIN));
    if (full != paused) {
      paused = full;
      channel.config().setAutoRead(!full);
      if (full) {
        onPaused.run();
      }
    }
  }
}
