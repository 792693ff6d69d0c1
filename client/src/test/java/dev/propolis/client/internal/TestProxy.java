package dev.propolis.client.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.propolis.client.internal.support.Threads;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

/** An HTTP and SOCKS 5 proxy that leads only to the given ports on loopback. */
public final class TestProxy implements AutoCloseable {
  private static final int SOCKS_5 = 5;
  private static final int DOMAIN_NAME = 3;

  /** The protocol and the port of each tunnel. */
  public final List<String> tunnels = new CopyOnWriteArrayList<>();

  private final ServerSocket listener = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());
  private final Set<Integer> ports;

  public TestProxy(Set<Integer> ports) throws IOException {
    this.ports = ports;
    Threads.POOL.execute(this::accept);
  }

  public String url(String scheme) {
    return scheme + "://" + TestCa.LOOPBACK + ":" + listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        Threads.POOL.execute(() -> serve(client));
      }
    } catch (IOException e) {
      // The listener is closed.
    }
  }

  private void serve(Socket client) {
    try (client) {
      DataInputStream input = new DataInputStream(client.getInputStream());
      boolean socks = input.read() == SOCKS_5;
      int port = socks ? socksPort(input, client.getOutputStream()) : httpPort(input);
      if (!ports.contains(port)) {
        return;
      }
      tunnels.add((socks ? "socks5 " : "http ") + port);
      try (Socket server = new Socket(InetAddress.getLoopbackAddress(), port)) {
        client
            .getOutputStream()
            .write(
                socks
                    ? new byte[] {SOCKS_5, 0, 0, 1, 0, 0, 0, 0, 0, 0}
                    : "HTTP/1.1 200 OK\r\n\r\n".getBytes(US_ASCII));
        Threads.POOL.execute(() -> copy(client, server));
        copy(server, client);
      }
    } catch (IOException e) {
      // The client sees that.
    }
  }

  private static int socksPort(DataInputStream input, OutputStream output) throws IOException {
    input.skipNBytes(input.read());
    output.write(new byte[] {SOCKS_5, 0});
    input.skipNBytes(3);
    input.skipNBytes(input.read() == DOMAIN_NAME ? input.read() : 4);
    return input.readUnsignedShort();
  }

  private static int httpPort(DataInputStream input) throws IOException {
    StringBuilder head = new StringBuilder();
    while (head.indexOf("\r\n\r\n") < 0) {
      head.append((char) input.readUnsignedByte());
    }
    return Integer.parseInt(head.substring(head.indexOf(":") + 1, head.indexOf(" HTTP/")));
  }

  private static void copy(Socket from, Socket to) {
    try {
      from.getInputStream().transferTo(to.getOutputStream());
      to.shutdownOutput();
    } catch (IOException e) {
      // The other side has gone.
    }
  }
}
