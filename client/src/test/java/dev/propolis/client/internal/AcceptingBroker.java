package dev.propolis.client.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.protocol.internal.wire.WireWriter;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLSocket;

/** Accepts every CONNECT, and grants QoS 1 to every SUBSCRIBE. It routes nothing. */
public final class AcceptingBroker extends TlsListener {
  public static final int CONNECT = 1;
  public static final int SUBSCRIBE = 8;
  public static final int DISCONNECT = 14;

  /** Stands for the end of a connection. */
  public static final int CLOSED = 0;

  private static final int SERVER_UNAVAILABLE = 0x88;

  /** A packet's type, and its body in ISO 8859-1. */
  public record Packet(int type, String body) {}

  public final BlockingQueue<Packet> packets = new LinkedBlockingQueue<>();
  public volatile boolean sessionPresent;

  /** Has it refuse an MQTT 5 CONNECT with Server unavailable. */
  public volatile boolean unavailable;

  private volatile SSLSocket latest;

  public AcceptingBroker(TestCa.Identity identity) throws Exception {
    super(identity, null);
  }

  /** Returns the body of the next packet, which must have this type. */
  public String next(int type) throws InterruptedException {
    Packet packet = packets.poll(30, TimeUnit.SECONDS);
    assertThat(packet).extracting(Packet::type).isEqualTo(type);
    return packet.body();
  }

  public void hangUp() throws IOException {
    latest.close();
  }

  public void stopServing() throws IOException {
    close();
    hangUp();
  }

  /** Sends an empty MQTT 5 message at QoS 0. */
  public void deliver(String topic) throws IOException {
    send(latest, 0x30, new WireWriter().text16(topic).u8(0));
  }

  @Override
  protected void serve(SSLSocket socket) throws IOException {
    DataInputStream input = new DataInputStream(socket.getInputStream());
    latest = socket;
    boolean mqtt5 = false;
    try {
      while (true) {
        int type = input.readUnsignedByte() >> 4;
        int length = input.readUnsignedByte();
        byte[] body =
            input.readNBytes(length < 128 ? length : length - 128 + 128 * input.readUnsignedByte());
        if (type == CONNECT) {
          mqtt5 = body[6] == 5;
          send(socket, 0x20, connAck(mqtt5));
        } else if (type == SUBSCRIBE) {
          send(
              socket,
              0x90,
              new WireWriter().bytes(Arrays.copyOf(body, 2)).bytes(new byte[mqtt5 ? 1 : 0]).u8(1));
        }
        packets.add(new Packet(type, new String(body, ISO_8859_1)));
      }
    } finally {
      packets.add(new Packet(CLOSED, ""));
    }
  }

  private WireWriter connAck(boolean mqtt5) {
    boolean refuses = unavailable;
    WireWriter body =
        new WireWriter()
            .u8(sessionPresent && !refuses ? 1 : 0)
            .u8(refuses ? SERVER_UNAVAILABLE : 0);
    // The one property is the Authentication Method.
    return mqtt5 ? body.u8(6).u8(0x15).text16("ace") : body;
  }

  private static void send(SSLSocket socket, int header, WireWriter body) throws IOException {
    byte[] bytes = body.toByteArray();
    socket
        .getOutputStream()
        .write(new WireWriter().u8(header).u8(bytes.length).bytes(bytes).toByteArray());
  }
}
