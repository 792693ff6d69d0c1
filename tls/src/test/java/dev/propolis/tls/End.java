package dev.propolis.tls;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLException;

/** Drives one engine as an application would, and keeps what it saw. */
final class End {
  final SSLEngine engine;
  SSLException failure;
  int timesFinished;
  private final ByteArrayOutputStream received = new ByteArrayOutputStream();
  private final ByteBuffer scratch = ByteBuffer.allocate(1 << 15);
  private ByteBuffer unread = ByteBuffer.allocate(0);

  End(SSLEngine engine) {
    this.engine = engine;
  }

  /** Returns all that the engine can send now, with as much of the data as it takes. */
  byte[] write(byte[] data) {
    ByteArrayOutputStream wire = new ByteArrayOutputStream();
    ByteBuffer source = ByteBuffer.wrap(data);
    while (true) {
      try {
        SSLEngineResult result = note(engine.wrap(source, scratch.clear()));
        wire.write(scratch.array(), 0, result.bytesProduced());
        if (result.bytesProduced() == 0
            && result.getHandshakeStatus() != HandshakeStatus.NEED_TASK) {
          return wire.toByteArray();
        }
      } catch (SSLException e) {
        if (failure != null) {
          return wire.toByteArray();
        }
        failure = e;
      }
    }
  }

  byte[] flush() {
    return write(new byte[0]);
  }

  /** Unwraps as much as the engine takes, and keeps the rest for the next call. */
  void read(byte[] wire) {
    unread = ByteBuffer.allocate(unread.remaining() + wire.length).put(unread).put(wire).flip();
    try {
      while (unread.hasRemaining() && failure == null) {
        SSLEngineResult result = note(engine.unwrap(unread, scratch.clear()));
        received.write(scratch.array(), 0, result.bytesProduced());
        if (result.bytesConsumed() == 0) {
          return;
        }
      }
    } catch (SSLException e) {
      failure = e;
    }
  }

  /** Exchanges records with another program until the condition holds. */
  void pumpUntil(Socket socket, BooleanSupplier done) throws IOException {
    byte[] buffer = new byte[4096];
    socket.getOutputStream().write(flush());
    while (!done.getAsBoolean()) {
      int count = socket.getInputStream().read(buffer);
      assertThat(count).as("bytes from the peer").isPositive();
      read(Arrays.copyOf(buffer, count));
      assertThat(failure).isNull();
      socket.getOutputStream().write(flush());
    }
  }

  byte[] received() {
    return received.toByteArray();
  }

  private SSLEngineResult note(SSLEngineResult result) {
    if (result.getHandshakeStatus() == HandshakeStatus.FINISHED) {
      timesFinished++;
    }
    for (Runnable task = engine.getDelegatedTask();
        task != null;
        task = engine.getDelegatedTask()) {
      task.run();
    }
    return result;
  }
}
