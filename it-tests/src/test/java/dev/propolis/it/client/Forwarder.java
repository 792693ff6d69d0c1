package dev.propolis.it.client;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A loopback port that leads to others in turn, passing over dead ones. It balances load, or makes
 * a shared server distant or unreachable for one client.
 */
public final class Forwarder implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final AtomicInteger turn = new AtomicInteger();
  private volatile List<Integer> targets;
  private volatile Instant shutUntil = Instant.MIN;
  private volatile Duration delay = Duration.ZERO;

  public Forwarder(String url) throws IOException {
    this(URI.create(url).getPort());
  }

  public Forwarder(Integer... ports) throws IOException {
    leadTo(ports);
    inBackground(this::accept);
  }

  /** Sends new connections to these ports. Those that are open stay where they are. */
  public void leadTo(Integer... ports) {
    targets = List.of(ports);
  }

  public String url() {
    return "https://127.0.0.1:" + port();
  }

  int port() {
    return listener.getLocalPort();
  }

  /** Holds what it reads for this long, in each direction. */
  public void delayBy(Duration time) {
    delay = time;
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
    List<Integer> ports = Instant.now().isAfter(shutUntil) ? targets : List.of();
    for (int tried = 0; tried < ports.size(); tried++) {
      try {
        Socket far =
            new Socket(
                InetAddress.getLoopbackAddress(), ports.get(turn.getAndIncrement() % ports.size()));
        sockets.addAll(List.of(near, far));
        inBackground(() -> copy(near, far));
        inBackground(() -> copy(far, near));
        return;
      } catch (SocketException e) { // That server is away.
      }
    }
    near.close();
  }

  private void copy(Socket from, Socket to) {
    try (to) {
      to.setTcpNoDelay(true);
      byte[] buffer = new byte[16_384];
      for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
        TimeUnit.MILLISECONDS.sleep(delay.toMillis());
        to.getOutputStream().write(buffer, 0, count);
      }
    } catch (IOException | InterruptedException e) {
      // Either end has closed.
    }
  }

  private static void inBackground(Runnable task) {
    Thread thread = new Thread(task, "forwarder");
    thread.setDaemon(true);
    thread.start();
  }
}
