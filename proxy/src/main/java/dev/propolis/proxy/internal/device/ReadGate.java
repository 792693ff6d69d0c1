package dev.propolis.proxy.internal.device;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Stops reading from a device while too much of what it has sent still waits, or while its large
 * packet waits for a turn. It is first in the pipeline, since a decoder with half a packet would
 * otherwise read on. Thread-safe.
 */
public final class ReadGate extends ChannelDuplexHandler {

  /** All that a stranger can make us hold. It leaves room for a Will of the largest size. */
  static final int MAX_BYTES_BEFORE_LOGIN = 128 * 1024;

  private static final int PAUSE_AT_BYTES = 256 * 1024;

  /** How long a device may keep its turn from others. */
  static final long TURN_SECONDS = 60;

  /** About what a packet takes beside its bytes. */
  private static final int OVERHEAD = 1024;

  // A read can bring this many at most, but a WebSocket frame any number.
  private static final int MAX_PACKETS = 20_000;
  private static final int MAX_PACKETS_BEFORE_LOGIN = 2_500;

  private final Channel channel;
  private final LargeTurns turns;
  private final Runnable onTurn;

  /** Those that TLS or WebSocket holds, and those of half a packet. */
  private long carriedBytes;

  private long unframedBytes;
  private boolean wantsTurn;

  /** Null unless it is this device's turn. */
  private @Nullable Future<?> turnTimer;

  private boolean ended;
  private long bytesBeforeLogin;
  private boolean connecting;
  private boolean loggedIn;
  private long waitingBytes;
  private int waitingPackets;
  private volatile boolean paused;
  private volatile Runnable onPaused = () -> {};

  public ReadGate(Channel channel, LargeTurns turns) {
    this.channel = channel;
    this.turns = turns;
    onTurn = () -> channel.eventLoop().execute(this::onTurn);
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
    adjust();
  }

  /** TLS and WebSocket have passed on what they held, and this much is no whole packet yet. */
  synchronized void onFramed(int bytesLeft) {
    carriedBytes = 0;
    unframedBytes = bytesLeft;
    adjust();
  }

  /** Nothing of the device is held any longer. */
  synchronized void onEnded() {
    ended = true;
    adjust();
  }

  /** Counts a packet, and returns what to run when it no longer waits. */
  synchronized Runnable hold(int size) {
    add(1, size);
    return () -> add(-1, size);
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) {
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
    adjust();
    return connecting || loggedIn || bytesBeforeLogin <= MAX_BYTES_BEFORE_LOGIN;
  }

  private synchronized void add(int packets, int size) {
    waitingPackets += packets;
    waitingBytes += (long) packets * (OVERHEAD + size);
    adjust();
  }

  private void adjustTurn() {
    boolean large = carriedBytes + unframedBytes > PAUSE_AT_BYTES;
    // The turn lasts until the packet has left for the broker, too.
    boolean wanted = !ended && (large || (wantsTurn && waitingBytes >= PAUSE_AT_BYTES / 2));
    if (wanted == wantsTurn) {
      return;
    }
    wantsTurn = wanted;
    if (!wanted) {
      if (turnTimer != null) {
        turnTimer.cancel(false);
      }
      turnTimer = null;
      turns.leave(onTurn);
    } else if (turns.take(onTurn)) {
      beginTurn();
    }
  }

  private synchronized void onTurn() {
    if (wantsTurn && turnTimer == null && !turns.isWaiting(onTurn)) {
      beginTurn();
      adjust();
    }
  }

  private void beginTurn() {
    turnTimer =
        channel
            .eventLoop()
            .scheduleWithFixedDelay(
                () -> {
                  if (turns.areAwaited()) {
                    var unused = channel.close();
                  }
                },
                TURN_SECONDS,
                1,
                TimeUnit.SECONDS);
  }

  private void adjust() {
    adjustTurn();
    boolean full =
        (wantsTurn && turnTimer == null)
            || waitingBytes >= (paused ? PAUSE_AT_BYTES / 2 : PAUSE_AT_BYTES)
            || (!loggedIn && bytesBeforeLogin > MAX_BYTES_BEFORE_LOGIN);
    if (full != paused) {
      paused = full;
      channel.config().setAutoRead(!full);
      if (full) {
        onPaused.run();
      }
    }
  }
}
