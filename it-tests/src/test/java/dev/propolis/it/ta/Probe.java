package dev.propolis.it.ta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.tee.TeeContext;
import dev.propolis.tee.TeeException;
import dev.propolis.tee.TeeSession;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;

/** The commands of the test-only TA, as in {@code ta/test/probe/probe_ta.h}. */
enum Probe {
  ECHO(1),
  HKDF(2),
  SEAL(3),
  OPEN(4),
  HPKE_OPEN(5),
  VERIFY(6),
  DEVICE_SECRET(7),
  ALLOCATE(8),
  OVERSTATE(9),
  KERNELS(10),
  PANIC(20),
  CRASH(21),
  UNCHECKED_X25519(22),
  UNCHECKED_ED25519(23),
  CIPHER_BEFORE_INIT(24),
  MAC_WITHOUT_KEY(25),
  POPULATE_TWICE(26),
  READ_PAST_BLOCK(30),
  OVERFLOW_INTEGER(31),
  LEAK(32),
  UNANNOUNCED_AAD(33),
  AAD_IN_PIECES(34),
  UNANNOUNCED_PAYLOAD(35),
  KEY_WHILE_RUNNING(36);

  static final UUID TA_UUID = UUID.fromString("70726f70-6f6c-4973-8001-70726f626531");
  static final int BUFFER_BYTES = 64 * 1024;
  static final int HEAP_BYTES = 512 * 1024;

  private final int command;

  Probe(int command) {
    this.command = command;
  }

  static TeeSession open(Tee tee) throws TeeException {
    return tee.open(TA_UUID, new byte[0], BUFFER_BYTES);
  }

  static TeeSession open(TeeContext context) throws TeeException {
    return context.openSession(TA_UUID, new byte[0], BUFFER_BYTES);
  }

  static byte[] number(int value) {
    return ByteBuffer.allocate(Integer.BYTES).putInt(value).array();
  }

  static void assertAlive(TeeSession session) throws TeeException {
    assertThat(ECHO.call(session, number(7))).isEqualTo(number(7));
  }

  byte[] call(TeeSession session, byte[]... fields) throws TeeException {
    WireWriter request = new WireWriter();
    Arrays.stream(fields).forEach(request::bytes32);
    return session.invoke(command, request.toByteArray());
  }
}
