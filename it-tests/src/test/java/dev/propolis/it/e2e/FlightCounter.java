package dev.propolis.it.e2e;

import dev.propolis.it.support.Interposer;
import dev.propolis.it.support.Program;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * A loopback port in front of a broker, which holds the broker's bytes until the client has fallen
 * silent, and so counts the round trips that some work needs.
 */
final class FlightCounter extends Interposer {
  private final Duration silence;
  private final Socket broker;
  private final ByteArrayOutputStream held = new ByteArrayOutputStream();

  private volatile long lastHeardNanos;
  private boolean holding = true;

  FlightCounter(int brokerPort, Duration silence) throws IOException {
    super(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
    this.silence = silence;
    broker = new Socket(InetAddress.getLoopbackAddress(), brokerPort);
    start(broker.getOutputStream(), broker);
  }

  /**
   * Returns how many flights of the broker's it takes until the work is done, and from then on lets
   * all pass. A stalled machine can make the count too high, but never too low.
   */
  int roundTripsUntil(CompletableFuture<?> work) throws Exception {
    int flights = 0;
    long deadline = System.nanoTime() + Program.PATIENCE.toNanos();
    while (!work.isDone() && System.nanoTime() - deadline < 0) {
      Thread.sleep(10);
      if (System.nanoTime() - lastHeardNanos > silence.toNanos() && release()) {
        flights++;
      }
    }
    stopHolding();
    work.get(0, TimeUnit.SECONDS);
    return flights;
  }

  @Override
  protected void onHeardFromClient() {
    lastHeardNanos = System.nanoTime();
  }

  private synchronized void stopHolding() throws IOException {
    holding = false;
    release();
  }

  private synchronized boolean release() throws IOException {
    if (held.size() == 0) {
      return false;
    }
    held.writeTo(client.getOutputStream());
    held.reset();
    return true;
  }

  @Override
  protected Void passDown() throws IOException {
    byte[] buffer = new byte[16_384];
    for (int count; (count = broker.getInputStream().read(buffer)) >= 0; ) {
      lastHeardNanos = System.nanoTime();
      synchronized (this) {
        held.write(buffer, 0, count);
        if (!holding) {
          release();
        }
      }
    }
    client.close();
    return null;
  }
}
