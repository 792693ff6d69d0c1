package dev.propolis.bench.broker;

import dev.propolis.it.support.RawClient;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.concurrent.Callable;

/**
 * Takes what a broker sends on one connection, at the least cost: it keeps the bytes, notes where
 * each packet lies and when it came, and acknowledges in bulk.
 */
final class Inflow implements Callable<Void> {
  private final Socket socket;
  private final Runnable onProgress;
  private final byte[] log;
  private final int[] starts;
  private final int[] ends;
  private final long[] arrivals;
  private final boolean acknowledges;
  private final ByteArrayOutputStream acknowledgements = new ByteArrayOutputStream();
  private volatile int count;

  Inflow(RawClient raw, int packets, int largest, boolean acknowledges, Runnable onProgress) {
    socket = raw.socket();
    log = new byte[packets * largest];
    starts = new int[packets];
    ends = new int[packets];
    arrivals = new long[packets];
    this.acknowledges = acknowledges;
    this.onProgress = onProgress;
  }

  @Override
  public Void call() throws IOException {
    InputStream input = socket.getInputStream();
    for (int filled = 0, parsed = 0; count < ends.length; onProgress.run()) {
      int size = input.read(log, filled, log.length - filled);
      if (size <= 0) {
        throw new EOFException("the connection ended after " + count + " packets");
      }
      filled += size;
      parsed = parse(parsed, filled);
      if (acknowledgements.size() > 0) {
        acknowledgements.writeTo(socket.getOutputStream());
        acknowledgements.reset();
      }
    }
    return null;
  }

  int count() {
    return count;
  }

  long arrivalOf(int packet) {
    return arrivals[packet];
  }

  /** Returns what follows a packet's fixed header. */
  ByteBuffer bodyOf(int packet) {
    return ByteBuffer.wrap(log, starts[packet], ends[packet] - starts[packet]).slice();
  }

  /** Returns where the first packet starts that has not arrived whole. */
  private int parse(int from, int filled) {
    long now = System.nanoTime();
    int taken = count;
    int start = from;
    while (taken < ends.length) {
      int at = start + 1;
      int length = 0;
      int next = 0x80;
      for (int shift = 0; next >= 0x80 && at < filled; shift += 7) {
        next = log[at++] & 0xFF;
        length |= (next & 0x7F) << shift;
      }
      if (next >= 0x80 || at + length > filled) {
        break;
      }
      if (acknowledges) {
        acknowledgements.write(0x40);
        acknowledgements.write(2);
        acknowledgements.write(log, at + 2 + ((log[at] & 0xFF) << 8 | (log[at + 1] & 0xFF)), 2);
      }
      start = at + length;
      starts[taken] = at;
      ends[taken] = start;
      arrivals[taken++] = now;
    }
    count = taken;
    return start;
  }
}
