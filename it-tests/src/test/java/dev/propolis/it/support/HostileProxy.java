package dev.propolis.it.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.propolis.client.ProofMethod;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;

/**
 * Stands between a client and a stack's broker, with that broker's TLS key. It keeps each PUBLISH
 * that the broker sends, drops retained copies, and sends the client what a test tells it to.
 */
public final class HostileProxy extends Interposer {
  /** A delivery at QoS 0. */
  public record Delivery(String topic, Bytes properties, Bytes payload) {}

  public final Collector<Delivery> withheld = new Collector<>();

  private final RawClient broker;

  public HostileProxy(TestStack stack) throws Exception {
    super(
        stack
            .brokerTls()
            .getServerSocketFactory()
            .createServerSocket(0, 1, InetAddress.getLoopbackAddress()));
    broker = new RawClient(stack);
    start(broker.socket().getOutputStream(), broker::close);
  }

  /** Connects a client through the proxy. Only the challenge proof can be passed on. */
  public PropolisClient connect(PropolisClientBuilder builder) {
    return Principal.connect(
        builder
            .broker("127.0.0.1", port())
            .proofMethod(ProofMethod.CHALLENGE)
            .automaticReconnect(false));
  }

  public void deliver(String topic, byte[] properties, byte[] payload, boolean retain)
      throws IOException {
    toClient(Packets.publish(retain ? 1 : 0, topic, properties, payload));
  }

  public void deliver(Delivery delivery) throws IOException {
    deliver(
        delivery.topic(),
        delivery.properties().toByteArray(),
        delivery.payload().toByteArray(),
        false);
  }

  @Override
  protected Void passDown() throws IOException, FormatException {
    try (Socket closedAtTheEnd = client) {
      while (closedAtTheEnd.isConnected()) {
        Packets.Packet packet = broker.read();
        byte[] body = packet.body().getBytes(ISO_8859_1);
        if (packet.type() == Packets.PUBLISH && (packet.flags() & 1) != 0) {
          continue;
        }
        if (packet.type() == Packets.PUBLISH) {
          WireReader reader = new WireReader(body, "PUBLISH");
          withheld.accept(
              new Delivery(
                  reader.text16(),
                  Bytes.copyOf(reader.bytes(reader.u8())),
                  Bytes.copyOf(reader.rest())));
        } else {
          toClient(Packets.packet(packet.type() << 4, new WireWriter().bytes(body)));
        }
      }
    }
    return null;
  }

  private synchronized void toClient(byte[] packet) throws IOException {
    client.getOutputStream().write(packet);
  }
}
