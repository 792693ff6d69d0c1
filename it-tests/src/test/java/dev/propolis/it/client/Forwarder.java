package dev.propolis.it.client;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A loopback port that leads to another, so that one client can be cut off from a shared server.
 */
final class Forwarder implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final int target;

  Forwarder(String url) throws IOException {
    this(URI.create(url).getPort());
  }

  Forwarder(int target) throws IOException {
    this.target = target;
    inBackground(this::accept);
  }

  String url() {
    return "https://127.0.0.1:" + port();
  }

  int port() {
    return listener.getLocalPort();
  }

  void cut() throws IOException {
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  @Override
  public void close() throws IOException {
    cut();
  }

  private void accept() {
    try {
      while (true) {
        Socket near = listener.accept();
        Socket far = new Socket(InetAddress.getLoopbackAddress(), target);
        sockets.addAll(List.of(near, far));
        inBackground(() -> copy(near, far));
        inBackground(() -> copy(far, near));
      }
    } catch (IOException e) {
      // It has been cut.
    }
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
