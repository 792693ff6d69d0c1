package dev.propolis.it.client;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A loopback port that leads to another, so that one client can be cut off from a shared server.
 */
public final class Forwarder implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final int target;
  private volatile Instant shutUntil = Instant.MIN;

  public Forwarder(String url) throws IOException {
    this(URI.create(url).getPort());
  }

  Forwarder(int target) throws IOException {
    this.target = target;
    inBackground(this::accept);
  }

  public String url() {
    return "https://127.0.0.1:" + port();
  }

  int port() {
    return listener.getLocalPort();
  }

  /** Turns new connections away for a while, whether or not the server is there. */
  void shutFor(Duration time) {
    shutUntil = Instant.now().plus(time);
  }

  /** Ends the connections that there are, and turns new ones away until {@link #open}. */
  public void shut() throws IOException {
    shutUntil = Instant.MAX;
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  public void open() {
    shutUntil = Instant.MIN;
  }

  void cut() throws IOException {
    listener.close();
    shut();
  }

  @Override
  public void close() throws IOException {
    cut();
  }

  private void accept() {
    try {
      while (true) {
        forward(listener.accept());
      }
    } catch (IOException e) {
      // It has been cut.
    }
  }

  private void forward(Socket near) throws IOException {
    try {
      if (Instant.now().isAfter(shutUntil)) {
        Socket far = new Socket(InetAddress.getLoopbackAddress(), target);
        sockets.addAll(List.of(near, far));
        inBackground(() -> copy(near, far));
        inBackground(() -> copy(far, near));
        return;
      }
    } catch (ConnectException e) {
      // The server is away.
    }
    near.close();
  }

  private static void copy(Socket from, Socket to) {
    try (to) {
      from.getInputStream().transferTo(to.getOutputStream());
    } catch (IOException e) {
      // Either end has closed.
    }
  }

  private static void inBackground(Runnable task) {
    Thread thread = new Thread(task, "forwarder");
    thread.setDaemon(true);
    thread.start();
  }
}
