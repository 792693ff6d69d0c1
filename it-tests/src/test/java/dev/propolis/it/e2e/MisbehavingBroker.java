package dev.propolis.it.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Packets;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;
import javax.net.ssl.SSLContext;

/**
 * A small MQTT 5 broker on loopback that admits everyone, keeps all that it hears, and holds back
 * or sends whatever a test tells it to. It delivers at QoS 0.
 */
final class MisbehavingBroker implements AutoCloseable {
  private static final byte[] ACE_METHOD = new WireWriter().u8(0x15).text16("ace").toByteArray();

  /** A PUBLISH. */
  record Sent(String topic, Bytes bytes) {
    byte[] payload() {
      return bytes.toByteArray();
    }
  }

  private record Subscription(Socket client, TopicFilter filter) {}

  final Collector<Sent> withheld = new Collector<>();
  final List<Sent> published = new CopyOnWriteArrayList<>();

  private final ServerSocket listener;
  private final List<Socket> clients = new CopyOnWriteArrayList<>();
  private final List<Subscription> subscriptions = new CopyOnWriteArrayList<>();
  private final Map<String, byte[]> retained = new HashMap<>();
  private final ByteArrayOutputStream overheard = new ByteArrayOutputStream();
  private volatile Predicate<String> withholds = topic -> false;

  MisbehavingBroker(SSLContext tls) throws IOException {
    listener =
        tls.getServerSocketFactory().createServerSocket(0, 10, InetAddress.getLoopbackAddress());
    inBackground(
        () -> {
          while (true) {
            Socket client = listener.accept();
            client.setTcpNoDelay(true);
            clients.add(client);
            inBackground(() -> serve(client));
          }
        });
  }

  int port() {
    return listener.getLocalPort();
  }

  int connections() {
    return clients.size();
  }

  /**
   * From now on, messages on the topics with this prefix go to {@link #withheld}. Null ends that.
   */
  void withhold(String prefix) {
    withholds = topic -> prefix != null && topic.startsWith(prefix);
  }

  void send(Sent message) {
    send(message.topic(), message.payload());
  }

  synchronized void send(String topic, byte[] payload) {
    subscriptions.stream()
        .filter(each -> each.filter().matches(topic))
        .map(Subscription::client)
        .distinct()
        .forEach(client -> write(client, Packets.publish(0, topic, new byte[0], payload)));
  }

  synchronized void retain(String topic, byte[] payload) {
    retained.compute(topic, (key, earlier) -> payload.length == 0 ? null : payload);
    send(topic, payload);
  }

  /** Returns all that clients have sent, with one character for each byte. */
  String overheard() {
    return overheard.toString(ISO_8859_1);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket client : clients) {
      client.close();
    }
  }

  private Void serve(Socket client) throws IOException, FormatException {
    try (client) {
      DataInputStream input = new DataInputStream(client.getInputStream());
      for (int first = input.readUnsignedByte();
          first >> 4 != Packets.DISCONNECT;
          first = input.readUnsignedByte()) {
        byte[] body = input.readNBytes(length(input));
        overheard.writeBytes(body);
        handle(client, first, body);
      }
    }
    return null;
  }

  private synchronized void handle(Socket client, int first, byte[] body) throws IOException {
    DataInputStream packet = new DataInputStream(new ByteArrayInputStream(body));
    switch (first >> 4) {
      case 1 -> {
        // A client that has named an Authentication Method expects it back.
        boolean named = new String(body, ISO_8859_1).contains(new String(ACE_METHOD, ISO_8859_1));
        byte[] connAck =
            Packets.packet(
                0x20,
                new WireWriter()
                    .u16(0)
                    .u8(named ? ACE_METHOD.length : 0)
                    .bytes(named ? ACE_METHOD : new byte[0]));
        // A real network often brings a session's first message in the same read.
        write(
            client,
            Packets.concat(
                connAck,
                Packets.publish(0, ControlTopics.PREFIX + "noise", new byte[0], new byte[0])));
      }
      case Packets.PUBLISH -> onPublish(client, first, packet);
      case 8 -> onSubscribe(client, packet);
      case 12 -> write(client, Packets.packet(0xD0, new WireWriter()));
      case 15 ->
          write(
              client,
              Packets.packet(0xF0, new WireWriter().u8(0).u8(ACE_METHOD.length).bytes(ACE_METHOD)));
      default -> throw new IOException("unexpected packet " + first);
    }
  }

  private void onPublish(Socket client, int first, DataInputStream packet) throws IOException {
    String topic = packet.readUTF();
    int id = (first & 6) == 0 ? 0 : packet.readUnsignedShort();
    packet.skipNBytes(length(packet));
    Sent sent = new Sent(topic, Bytes.copyOf(packet.readAllBytes()));
    published.add(sent);
    if (withholds.test(topic)) {
      withheld.accept(sent);
    } else if ((first & 1) != 0) {
      retain(topic, sent.payload());
    } else {
      send(sent);
    }
    if (id != 0) {
      write(client, Packets.packet(0x40, new WireWriter().u16(id)));
    }
  }

  private void onSubscribe(Socket client, DataInputStream packet) throws IOException {
    WireWriter answer = new WireWriter().u16(packet.readUnsignedShort()).u8(0);
    packet.skipNBytes(length(packet));
    List<TopicFilter> filters = new ArrayList<>();
    while (packet.available() > 0) {
      try {
        filters.add(TopicFilter.of(packet.readUTF()));
      } catch (FormatException e) {
        throw new IOException(e);
      }
      answer.u8(packet.readUnsignedByte() & 3);
    }
    write(client, Packets.packet(0x90, answer));
    for (TopicFilter filter : filters) {
      subscriptions.add(new Subscription(client, filter));
      retained.forEach(
          (topic, payload) -> {
            if (filter.matches(topic)) {
              write(client, Packets.publish(1, topic, new byte[0], payload));
            }
          });
    }
  }

  private void write(Socket client, byte[] packet) {
    try {
      client.getOutputStream().write(packet);
    } catch (IOException e) {
      subscriptions.removeIf(each -> each.client().equals(client));
    }
  }

  private static int length(DataInputStream input) throws IOException {
    int length = 0;
    for (int shift = 0, next = 0x80; next >= 0x80; shift += 7) {
      next = input.readUnsignedByte();
      length |= (next & 0x7F) << shift;
    }
    return length;
  }

  /** Each thread ends with the exception of a closed socket. */
  static void inBackground(Callable<Void> work) {
    Thread thread = new Thread(new FutureTask<>(work));
    thread.setDaemon(true);
    thread.start();
  }
}
