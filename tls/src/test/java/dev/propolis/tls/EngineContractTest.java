package dev.propolis.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.Arrays;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLEngineResult.Status;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EngineContractTest {
  private final ByteBuffer empty = ByteBuffer.allocate(0);
  private final ByteBuffer wire = ByteBuffer.allocate(20_000);

  @Test
  void hasNoSessionBeforeTheHandshakeCompletes() throws Exception {
    SSLEngine client = Stack.OURS.client("TLSv1.3");
    assertThat(client.getHandshakeStatus()).isEqualTo(HandshakeStatus.NOT_HANDSHAKING);
    ByteBuffer secret = ByteBuffer.allocate(10);

    SSLEngineResult clientHello = client.wrap(secret, wire);
    SSLEngineResult waiting = client.wrap(secret, wire);

    assertThat(clientHello.bytesProduced()).isPositive();
    assertThat(waiting.bytesProduced()).isZero();
    assertThat(waiting.getHandshakeStatus()).isEqualTo(HandshakeStatus.NEED_UNWRAP);
    assertThat(secret.position()).isZero();
    assertThat(client.getSession()).isNotInstanceOf(ExportingSession.class);
    assertThat(client.getSession().getCipherSuite()).isEqualTo("SSL_NULL_WITH_NULL_NULL");
    assertThat(client.getSession().isValid()).isFalse();
    assertThat(client.getHandshakeSession().getPeerHost()).isEqualTo("localhost");
    assertThatIllegalArgumentException().isThrownBy(() -> client.setUseClientMode(false));
  }

  @Test
  void handshakeOutputOverflowsASmallBuffer() throws Exception {
    SSLEngine client = Stack.OURS.client("TLSv1.3");

    assertUntouched(client.wrap(empty, ByteBuffer.allocate(20)), Status.BUFFER_OVERFLOW);
    Link.connect(client, Stack.OURS.server(Identity.SERVER));
  }

  @ParameterizedTest
  @BothProtocols
  void overflowAndUnderflowLoseNothing(String protocol) throws Exception {
    Link link = Link.ours(protocol);
    SSLEngine client = link.client().engine;
    SSLEngine server = link.server().engine;
    byte[] data = Link.randomBytes(1, 100);
    ByteBuffer source = ByteBuffer.wrap(data);
    ByteBuffer plain = ByteBuffer.allocate(100);

    assertUntouched(client.wrap(source, ByteBuffer.allocate(100)), Status.BUFFER_OVERFLOW);
    int size = client.wrap(source, wire).bytesProduced();
    wire.flip();
    for (int available = 0; available < size; available++) {
      assertUntouched(server.unwrap(wire.limit(available), plain), Status.BUFFER_UNDERFLOW);
    }
    assertUntouched(
        server.unwrap(wire.limit(size), ByteBuffer.allocate(99)), Status.BUFFER_OVERFLOW);
    byte[] ciphertext = wire.array().clone();

    assertThat(server.unwrap(wire, plain).bytesConsumed()).isEqualTo(size);
    assertThat(plain.array()).isEqualTo(data);
    assertThat(wire.array()).isEqualTo(ciphertext);
  }

  @ParameterizedTest
  @BothProtocols
  void gathersAndScattersOneFullRecordWithinTheSessionsSizes(String protocol) throws Exception {
    Link link = Link.ours(protocol);
    SSLSession session = link.client().engine.getSession();
    byte[] data = Link.randomBytes(2, 20_000);
    ByteBuffer outside = ByteBuffer.allocate(8);
    ByteBuffer[] sources = {
      outside,
      ByteBuffer.wrap(data, 0, 5).asReadOnlyBuffer(),
      empty,
      ByteBuffer.allocateDirect(19_995).put(data, 5, 19_995).flip(),
      outside
    };
    ByteBuffer packet = ByteBuffer.allocateDirect(session.getPacketBufferSize());
    byte[] plain = new byte[session.getApplicationBufferSize()];
    ByteBuffer[] destinations = {
      outside, ByteBuffer.wrap(plain, 0, 7), empty, ByteBuffer.wrap(plain, 7, plain.length - 7)
    };

    assertThat(link.client().engine.wrap(sources, 1, 3, packet).bytesConsumed()).isEqualTo(16_384);
    assertThat(link.server().engine.unwrap(packet.flip(), destinations, 1, 3).bytesProduced())
        .isEqualTo(16_384);
    assertThat(plain).isEqualTo(Arrays.copyOf(data, 16_384));
    assertThat(sources[3].remaining()).isEqualTo(20_000 - 16_384);
    assertThat(outside.position()).isZero();
  }

  @Test
  void badArgumentsLeaveTheConnectionAlone() throws Exception {
    Link link = Link.ours("TLSv1.3");
    SSLEngine engine = link.client().engine;

    assertThatThrownBy(() -> engine.wrap(empty, wire.asReadOnlyBuffer()))
        .isInstanceOf(ReadOnlyBufferException.class);
    assertThatThrownBy(() -> engine.unwrap(empty, wire.asReadOnlyBuffer()))
        .isInstanceOf(ReadOnlyBufferException.class);
    assertThatThrownBy(() -> engine.wrap(new ByteBuffer[] {empty}, 1, 1, wire))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertThatIllegalArgumentException().isThrownBy(() -> engine.wrap(new ByteBuffer[1], wire));
    assertThatIllegalArgumentException().isThrownBy(() -> engine.unwrap(null, wire));
    link.assertCarriesData();
  }

  @ParameterizedTest
  @CsvSource({"OURS, JDK", "JDK, OURS", "OURS, OURS"})
  void tls13ClosesEachDirectionSeparately(Stack clientStack, Stack serverStack) throws Exception {
    Link link = Link.connect(clientStack.client("TLSv1.3"), serverStack.server(Identity.SERVER));
    link.client().engine.closeOutbound();
    assertThat(link.client().engine.isOutboundDone()).isFalse();
    link.exchangeAll();
    assertThat(link.server().engine.isInboundDone()).isTrue();

    byte[] lastWords = Link.randomBytes(3, 50);
    link.client().read(link.server().write(lastWords));
    assertThat(link.client().received()).endsWith(lastWords);

    link.server().engine.closeOutbound();
    link.exchangeAll();
    assertClosedCleanly(link);
  }

  @ParameterizedTest
  @CsvSource({"OURS, JDK", "JDK, OURS"})
  void tls12AnswersCloseNotify(Stack clientStack, Stack serverStack) throws Exception {
    Link link = Link.connect(clientStack.client("TLSv1.2"), serverStack.server(Identity.SERVER));
    link.client().engine.closeOutbound();
    link.exchangeAll();

    assertClosedCleanly(link);
  }

  @Test
  void nothingIsSentAfterCloseNotify() throws Exception {
    End client = Link.ours("TLSv1.3").client();
    client.engine.closeOutbound();
    assertThat(client.flush()).isNotEmpty();

    assertUntouched(client.engine.wrap(ByteBuffer.allocate(1), wire), Status.CLOSED);
    client.read(new byte[64]);
    assertThat(client.failure).isNotNull();
    assertThat(client.flush()).isEmpty();
  }

  @Test
  void reportsTruncation() throws Exception {
    SSLEngine engine = Link.ours("TLSv1.3").client().engine;

    assertThatThrownBy(engine::closeInbound)
        .isInstanceOf(SSLException.class)
        .hasMessageContaining("close_notify");
    assertUntouched(engine.unwrap(wire, ByteBuffer.allocate(1)), Status.CLOSED);
  }

  @Test
  void closingMidHandshakeNeverLooksLikeSuccess() throws Exception {
    End client = new End(Stack.OURS.client("TLSv1.3"));
    End server = new End(Stack.OURS.server(Identity.SERVER));
    server.read(client.flush());
    client.engine.closeOutbound();

    client.read(server.flush());
    server.read(client.flush());
    server.flush();

    Link.assertRefused(client, "closed during the handshake");
    Link.assertRefused(server, "handshake_failure");
  }

  @ParameterizedTest
  @BothProtocols
  void alteredAndReplayedRecordsEndTheConnection(String protocol) throws Exception {
    for (boolean replay : new boolean[] {false, true}) {
      Link link = Link.ours(protocol);
      byte[] record = link.client().write(new byte[10]);
      if (replay) {
        link.server().read(record);
      } else {
        record[record.length - 20] ^= 1;
      }
      byte[] before = link.server().received();
      link.server().read(record);
      link.exchangeAll();

      assertThat(link.server().received()).isEqualTo(before);
      assertThat(link.server().failure).hasMessageContaining("bad_record_mac");
      assertThat(link.client().failure).hasMessageContaining("bad_record_mac");
      assertThat(link.server().engine.getSession().isValid()).isFalse();
      assertUntouched(link.server().engine.wrap(ByteBuffer.allocate(1), wire), Status.CLOSED);
    }
  }

  private static void assertUntouched(SSLEngineResult result, Status status) {
    assertThat(result.getStatus()).isEqualTo(status);
    assertThat(result.bytesConsumed()).isZero();
    assertThat(result.bytesProduced()).isZero();
  }

  private static void assertClosedCleanly(Link link) throws SSLException {
    for (End end : List.of(link.client(), link.server())) {
      assertThat(end.failure).isNull();
      assertThat(end.engine.isInboundDone()).isTrue();
      assertThat(end.engine.isOutboundDone()).isTrue();
      end.engine.closeInbound();
    }
  }
}
