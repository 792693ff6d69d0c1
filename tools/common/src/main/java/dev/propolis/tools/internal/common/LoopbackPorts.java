package dev.propolis.tools.internal.common;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Reserves ports of the loopback address, until this process ends, for servers that start later or
 * restart. A socket that is bound but does not listen keeps Linux from giving its port to whoever
 * asks for any, while a server that names the port can still have it.
 */
public final class LoopbackPorts {
  /** A socket that nothing refers to would be closed. */
  private static final Queue<Socket> RESERVATIONS = new ConcurrentLinkedQueue<>();

  private LoopbackPorts() {}

  public static int reserveAny() throws IOException {
    return bind(0);
  }

  /** Returns false if something listens on it. */
  public static boolean reserve(int port) {
    try {
      return bind(port) == port;
    } catch (IOException e) {
      return false;
    }
  }

  private static int bind(int port) throws IOException {
    Socket socket = new Socket();
    try {
      socket.setReuseAddress(true);
      socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
    } catch (IOException e) {
      socket.close();
      throw e;
    }
    RESERVATIONS.add(socket);
    return socket.getLocalPort();
  }
}
