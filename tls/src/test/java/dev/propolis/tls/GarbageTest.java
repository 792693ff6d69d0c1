package dev.propolis.tls;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link End} catches only {@link SSLException}, so any other throwable fails these tests. */
class GarbageTest {
  private final SSLContext context;

  GarbageTest() throws Exception {
    context = Stack.OURS.context(Identity.SERVER);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void randomRecordsAreRefused(boolean client) {
    for (int seed = 0; seed < 400; seed++) {
      End end = new End(client ? Stack.clientOf(context, "localhost") : Stack.serverOf(context));
      end.flush();
      byte[] garbage = Link.randomBytes(seed, 20_000);
      if (seed % 2 == 0) {
        // Honest record and handshake headers take the garbage on into the message parsers.
        int body = seed / 2;
        ByteBuffer.wrap(garbage)
            .put(new byte[] {22, 3, 3})
            .putShort((short) (body + 4))
            .putInt((client ? 2 : 1) << 24 | body)
            .putShort((short) 0x0303);
      }
      end.read(garbage);
      end.flush();

      Link.assertRefused(end, "");
    }
  }

  /** TLS 1.2 sends certificates and signatures in the clear, so mutations reach their parsers. */
  @ParameterizedTest
  @BothProtocols
  void noMutatedHandshakeCompletes(String protocol) {
    for (int seed = 0; seed < 150; seed++) {
      Random random = new Random(seed);
      Link link =
          new Link(new End(Stack.clientOf(context, "localhost")), new End(Stack.serverOf(context)));
      link.client().engine.setEnabledProtocols(new String[] {protocol});
      link.server().engine.setNeedClientAuth(true);
      int target = seed % 3;
      for (int flight = 0; flight <= target; flight++) {
        boolean upstream = flight % 2 == 0;
        byte[] wire = (upstream ? link.client() : link.server()).flush();
        if (flight == target) {
          mutateARecordBody(wire, random);
        }
        (upstream ? link.server() : link.client()).read(wire);
      }
      link.exchangeAll();

      assertThat(link.server().timesFinished).as("seed %d", seed).isZero();
      assertThat(link.server().engine.getSession()).isNotInstanceOf(ExportingSession.class);
    }
  }

  @Test
  void deeplyNestedCertificateIsRefused() {
    End client = new End(Stack.clientOf(context, "localhost"));
    client.engine.setEnabledProtocols(new String[] {"TLSv1.2"});
    End server = new End(Stack.serverOf(context));
    server.read(client.flush());
    byte[] flight = server.flush();
    client.read(Arrays.copyOf(flight, 5 + ByteBuffer.wrap(flight).getShort(3)));

    int size = 16_000;
    ByteBuffer record = ByteBuffer.allocate(15 + size).put(new byte[] {22, 3, 3});
    record.putShort((short) (size + 10)).putInt(11 << 24 | (size + 6));
    record.put((byte) 0).putShort((short) (size + 3)).put((byte) 0).putShort((short) size);
    while (record.hasRemaining()) {
      record.putShort((short) 0x3080);
    }
    client.read(record.array());
    client.flush();

    Link.assertRefused(client, "");
  }

  @Test
  void oversizedHandshakeMessageIsRefusedFromItsHeader() {
    End server = new End(Stack.serverOf(context));
    server.read(new byte[] {22, 3, 3, 0, 4, 1, 1, 0, 0});
    server.flush();

    Link.assertRefused(server, "exceeds the maximum");
  }

  /** Spares record headers, whose version bytes TLS does not authenticate in the clear. */
  private static void mutateARecordBody(byte[] wire, Random random) {
    List<Integer> positions = new ArrayList<>();
    for (int start = 0; start < wire.length; ) {
      int end = start + 5 + ByteBuffer.wrap(wire).getShort(start + 3);
      IntStream.range(start + 5, end).forEach(positions::add);
      start = end;
    }
    wire[positions.get(random.nextInt(positions.size()))] ^= (byte) (1 + random.nextInt(255));
  }
}
