package dev.propolis.it.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.it.support.Packets.Packet;
import dev.propolis.protocol.internal.ace.AuthenticationData;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.tls.internal.pem.PemTrust;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import javax.net.ssl.SSLContext;

/** A connection that sends whatever it is told to, over the JDK's own TLS. */
public final class RawClient implements AutoCloseable {
  private final Socket tcp;
  private final Socket socket;
  private final DataInputStream input;
  private boolean resume;

  public RawClient(TestStack stack) throws IOException {
    this(stack.port(), PemTrust.context(stack.trust()));
  }

  /** Connects without TLS if {@code tls} is null. */
  public RawClient(int port, SSLContext tls) throws IOException {
    tcp = new Socket(InetAddress.getLoopbackAddress(), port);
    socket = tls == null ? tcp : tls.getSocketFactory().createSocket(tcp, "127.0.0.1", port, true);
    tcp.setTcpNoDelay(true);
    socket.setSoTimeout((int) Program.PATIENCE.toMillis());
    input = new DataInputStream(socket.getInputStream());
  }

  /** Returns the connection, for a caller that reads and writes in bulk. */
  public Socket socket() {
    return socket;
  }

  /** Makes the next CONNECT continue a lasting session. */
  public RawClient resuming() {
    resume = true;
    return this;
  }

  /** Connects by the challenge, and expects to be admitted. */
  public RawClient admitted(String clientId, Principal.Token token)
      throws IOException, FormatException {
    connect(clientId, token, new byte[0], null).is(Packets.CONNACK, 0);
    return this;
  }

  /** Subscribes at QoS 1, and expects that to be granted. */
  public RawClient subscribed(String filter) throws IOException {
    Packet answer = exchange(Packets.subscribe(filter));
    assertThat(answer.tail(1)).as(answer.body()).containsExactly(1);
    return this;
  }

  /** Publishes at QoS 1, and expects that to be taken. */
  public void publishes(String topic, String text, boolean retain) throws IOException {
    Packet answer =
        exchange(Packets.publish(retain ? 3 : 2, topic, new byte[0], Collector.utf8(text)));
    assertThat(answer.type()).as(answer.body()).isEqualTo(Packets.PUBACK);
    assertThat(answer.reasonCode()).as(answer.body()).isLessThan(0x80);
  }

  /** Takes and acknowledges a message at QoS 1 that has no properties, and returns its payload. */
  public String receive() throws IOException {
    Packet packet = read();
    assertThat(packet.type()).as(packet.body()).isEqualTo(Packets.PUBLISH);
    String body = packet.body();
    int id = 2 + (body.charAt(0) << 8) + body.charAt(1);
    send(Packets.packet(0x40, new WireWriter().u8(body.charAt(id)).u8(body.charAt(id + 1))));
    assertThat(body.charAt(id + 2)).as("the length of the properties in %s", body).isEqualTo('\0');
    return body.substring(id + 3);
  }

  /** Leaves, and waits until the broker has closed the connection. */
  public void disconnect() throws IOException {
    send(Packets.packet(0xE0, new WireWriter()));
    assertThatThrownBy(
            () -> {
              while (read().type() == Packets.PUBLISH) {
                // It was on its way.
              }
            })
        .isInstanceOf(IOException.class);
    close();
  }

  public void send(byte[] packets) throws IOException {
    socket.getOutputStream().write(packets);
  }

  public Packet read() throws IOException {
    int first = input.readUnsignedByte();
    int length = 0;
    for (int shift = 0, next = 0x80; next >= 0x80; shift += 7) {
      next = input.readUnsignedByte();
      length |= (next & 0x7F) << shift;
    }
    return new Packet(first >> 4, first & 0xF, new String(input.readNBytes(length), ISO_8859_1));
  }

  public Packet exchange(byte[] packets) throws IOException {
    send(packets);
    return read();
  }

  public Packet publish(String topic, byte[] payload) throws IOException {
    return exchange(Packets.publish(2, topic, new byte[0], payload));
  }

  public Packet ping() throws IOException {
    return exchange(Packets.packet(0xC0, new WireWriter()));
  }

  /** Connects by the challenge, and returns the CONNACK. */
  public Packet connect(
      String clientId, Principal.Token token, byte[] properties, Packets.Will will)
      throws IOException, FormatException {
    byte[] authentication =
        Packets.authentication("ace", AuthenticationData.askingForChallenge(token.jwt()));
    return answer(
        exchange(
            Packets.connect(
                clientId,
                resume,
                Packets.concat(
                    authentication,
                    Packets.userProperty(
                        SealedMqtt.ENVELOPES_PROPERTY, SealedMqtt.ENVELOPES_VERSION),
                    properties),
                will)),
        token);
  }

  public Packet connect(Credentials credentials, String hello, Packets.Will will)
      throws IOException, FormatException {
    return connect(
        credentials.grant().principal() + ":raw",
        new Principal.Token(credentials.token(), credentials.prover()),
        Packets.userProperty(SealedMqtt.HELLO_PROPERTY, hello),
        will);
  }

  public Packet reauthenticate(Principal.Token token) throws IOException, FormatException {
    return answer(
        exchange(Packets.auth(0x19, AuthenticationData.askingForChallenge(token.jwt()))), token);
  }

  /** Answers a challenge. Any other packet is returned as it is. */
  public Packet answer(Packet challenge, Principal.Token token)
      throws IOException, FormatException {
    return challenge.type() == Packets.AUTH ? exchange(answerTo(challenge, token)) : challenge;
  }

  /** Returns the AUTH packet that answers a challenge. */
  public static byte[] answerTo(Packet challenge, Principal.Token token) throws FormatException {
    // Authentication Data is the property 0x16, with eight bytes.
    int start = challenge.body().indexOf("\u0016\0\b") + 3;
    byte[] nonce = challenge.body().substring(start, start + 8).getBytes(ISO_8859_1);
    return Packets.auth(
        0x18, AuthenticationData.answerChallenge(nonce, Entropy.bytes(8), token.prover()));
  }

  @Override
  public void close() throws IOException {
    // Closing the TLS layer would wait for a write that the broker is holding back.
    tcp.close();
  }
}
