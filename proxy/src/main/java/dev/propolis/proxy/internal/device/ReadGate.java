package dev.propolis.proxy.internal.device;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;

/**
 * Stops reading from a device while too much of what it has sent still waits. It is first in the
 * pipeline, since a decoder with half a packet would otherwise read on. Thread-safe.
 */
public final class ReadGate extends ChannelDuplexHandler {

  /** All that a stranger can make us hold. It leaves room for a Will of the largest size. */
  static final int MAX_BYTES_BEFORE_LOGIN = 128 * 1024;

  private static final int PAUSE_AT_BYTES = 256 * 1024;

  /** About what a packet takes beside its bytes. */
  private static final int OVERHEAD = 1024;

  // A read can bring this many at most, but a WebSocket frame any number.
  private static final int MAX_PACKETS = 20_000;
  private static final int MAX_PACKETS_BEFORE_LOGIN = 2_500;

  private final Channel channel;
  private long bytesBeforeLogin;
  private boolean connecting;
  private boolean loggedIn;
  private long waitingBytes;
  private int waitingPackets;
  private volatile boolean paused;
  private volatile Runnable onPaused = () -> {};

  public ReadGate(Channel channel) {
    this.channel = channel;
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

  /** Counts a packet, and returns what to run when it no longer waits. */
  synchronized Runnable hold(int size) {
    add(1, size);
    return () -> add(-1, size);
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) {
    int size = ((ByteBuf) bytes).readableBytes();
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

  /** Returns false if the limit has passed with no CONNECT. */
  private synchronized boolean count(int size) {
    if (loggedIn) {
      return true;
    }
    bytesBeforeLogin += size;
    adjust();
    return connecting || bytesBeforeLogin <= MAX_BYTES_BEFORE_LOGIN;
  }

  private synchronized void add(int packets, int size) {
    waitingPackets += packets;
    waitingBytes += (long) packets * (OVERHEAD + size);
    adjust();
  }

  private void adjust() {
    boolean full =
        waitingBytes >= (paused ? PAUSE_AT_BYTES / 2 : PAUSE_AT_BYTES)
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
