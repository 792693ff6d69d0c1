package dev.propolis.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.security.KeyPair;
import java.util.HexFormat;
import javax.net.ssl.SSLEngine;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Needs the {@code gnutls-cli} command, which has the raw public keys that OpenSSL 3.0 lacks. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class GnuTlsInteropTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({"1.3,X509", "1.3,RAWPK", "1.2,X509", "1.2,RAWPK"})
  void serverTakesGnuTlsRawKey(String version, String serverType) throws Exception {
    KeyPair device = RawPublicKeyTest.DEVICE;
    Pem.write(directory.resolve("key.pem"), "PRIVATE KEY", device.getPrivate().getEncoded());
    Pem.write(directory.resolve("raw.pem"), "PUBLIC KEY", device.getPublic().getEncoded());
    SSLEngine engine = Stack.server(RawPublicKeyTest.KNOWS_DEVICE);
    String output;
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      // It cannot pin a raw key. The equal exports below show that its peer was this engine.
      String command =
          "gnutls-cli 127.0.0.1 --port %d --no-ca-verification --rawpkkeyfile key.pem --rawpkfile raw.pem --keymatexport %s --keymatexportsize 32 --priority NORMAL:-VERS-ALL:+VERS-TLS%s:-CTYPE-ALL:+CTYPE-CLI-RAWPK:+CTYPE-SRV-%s"
              .formatted(listener.getLocalPort(), Stack.LABEL, version, serverType);
      Process gnutls =
          new ProcessBuilder(command.split(" ", 0))
              .directory(directory.toFile())
              .redirectErrorStream(true)
              .start();
      try {
        try (Socket socket = listener.accept()) {
          End end = new End(engine);
          end.pumpUntil(socket, () -> end.timesFinished > 0);
        }
        output = new String(gnutls.getInputStream().readAllBytes(), ISO_8859_1);
      } finally {
        gnutls.destroyForcibly().waitFor();
      }
    }

    assertThat(output).contains(HexFormat.of().formatHex(Stack.export(engine, Stack.NO_CONTEXT)));
    assertThat(engine.getSession().getProtocol()).isEqualTo("TLSv" + version);
    assertThat(Stack.session(engine).peerRawKey()).contains(device.getPublic());
    assertThat(engine.getSession().getLocalCertificates() == null)
        .isEqualTo(serverType.equals("RAWPK"));
  }
}
