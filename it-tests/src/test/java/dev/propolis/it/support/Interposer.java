package dev.propolis.it.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

/**
 * Stands between one client and a broker. It passes on and keeps what the client sends, and leaves
 * the other direction to a subclass.
 */
public abstract class Interposer implements AutoCloseable {
  protected volatile Socket client;
  private final ServerSocket listener;
  private final ByteArrayOutputStream fromClient = new ByteArrayOutputStream();

  private Closeable broker;

  protected Interposer(ServerSocket listener) {
    this.listener = listener;
  }

  public final int port() {
    return listener.getLocalPort();
  }

  /** Returns all that the client has sent, with one character for each byte. */
  public final String overheard() {
    return fromClient.toString(ISO_8859_1);
  }

  @Override
  public final void close() throws IOException {
    listener.close();
    broker.close();
    if (client != null) {
      client.close();
    }
  }

  /** Runs until either side has closed. */
  protected abstract Void passDown() throws Exception;

  protected void onHeardFromClient() {}

  protected final void start(OutputStream toBroker, Closeable connection) {
    broker = connection;
    inBackground(() -> passUp(toBroker));
  }

  private Void passUp(OutputStream toBroker) throws IOException {
    client = listener.accept();
    inBackground(this::passDown);
    byte[] buffer = new byte[16_384];
    for (int count; (count = client.getInputStream().read(buffer)) >= 0; ) {
      onHeardFromClient();
      fromClient.write(buffer, 0, count);
      toBroker.write(buffer, 0, count);
    }
    broker.close();
    return null;
  }

  /** Each direction ends with the exception of a closed socket. */
  private static void inBackground(Callable<Void> work) {
    Thread thread = new Thread(new FutureTask<>(work));
    thread.setDaemon(true);
    thread.start();
  }
}
