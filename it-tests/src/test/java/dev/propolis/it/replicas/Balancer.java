package dev.propolis.it.replicas;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** A TCP load balancer on loopback. It takes its targets in turn, and passes over dead ones. */
final class Balancer implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final AtomicInteger turn = new AtomicInteger();
  private volatile List<Integer> targets = List.of();

  Balancer() throws IOException {
    inBackground(this::accept);
  }

  String url() {
    return "https://127.0.0.1:" + listener.getLocalPort();
  }

  /** Sends new connections to these ports. Those that are open stay where they are. */
  void leadTo(Integer... ports) {
    targets = List.of(ports);
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private void accept() {
    try {
      while (true) {
        forward(listener.accept());
      }
    } catch (IOException e) {
      // It has been closed.
    }
  }

  private void forward(Socket near) throws IOException {
    List<Integer> ports = targets;
    for (int tried = 0; tried < ports.size(); tried++) {
      try {
        Socket far =
            new Socket(
                InetAddress.getLoopbackAddress(), ports.get(turn.getAndIncrement() % ports.size()));
        inBackground(() -> copy(near, far));
        inBackground(() -> copy(far, near));
        return;
      } catch (SocketException e) {
        // That one is dead.
      }
    }
    near.close();
  }

  private static void copy(Socket from, Socket to) {
    try (to) {
      to.setTcpNoDelay(true);
      from.getInputStream().transferTo(to.getOutputStream());
    } catch (IOException e) {
      // Either end has closed.
    }
  }

  private static void inBackground(Runnable task) {
    Thread thread = new Thread(task, "balancer");
    thread.setDaemon(true);
    thread.start();
  }
}
