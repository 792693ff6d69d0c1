package dev.propolis.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.stream.Stream;
import javax.net.ssl.SSLEngine;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Needs the {@code openssl} command. Its {@code -keymatexport} passes no context. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class OpenSslInteropTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  @TempDir Path directory;
  private Process openssl;
  private BufferedReader output;

  static Stream<Arguments> cases() {
    return Stream.of(
        Arguments.of("TLSv1.3", "secp256r1", ""),
        Arguments.of("TLSv1.3", "RSA:2048", ""),
        Arguments.of("TLSv1.3", "Ed25519", "-ciphersuites TLS_CHACHA20_POLY1305_SHA256"),
        // In both roles the first key share is of no use, which forces a HelloRetryRequest.
        Arguments.of("TLSv1.3", "secp384r1", "-groups X448:P-521"),
        Arguments.of("TLSv1.2", "secp256r1", ""),
        Arguments.of("TLSv1.2", "RSA:2048", "-sigalgs rsa_pss_rsae_sha256:ECDSA+SHA256"),
        Arguments.of("TLSv1.2", "RSA:2048", "-sigalgs RSA+SHA256:ECDSA+SHA256"),
        Arguments.of("TLSv1.2", "Ed25519", "-cipher ECDHE-ECDSA-CHACHA20-POLY1305"));
  }

  @AfterEach
  void stop() throws InterruptedException {
    if (openssl != null) {
      openssl.destroyForcibly().waitFor();
    }
  }

  @ParameterizedTest
  @MethodSource("cases")
  void serverExportsWhatOpenSslsClientDoes(String protocol, String key, String options)
      throws Exception {
    SSLEngine engine = Stack.OURS.server(Identity.of(key));
    engine.setNeedClientAuth(true);
    try (ServerSocket listener = new ServerSocket(0, 1, LOOPBACK)) {
      start(
          "s_client -verify_ip 127.0.0.1 -connect 127.0.0.1:" + listener.getLocalPort(),
          protocol,
          key,
          options);
      try (Socket socket = listener.accept()) {
        converse(engine, socket, protocol, key);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("cases")
  void clientExportsWhatOpenSslsServerDoes(String protocol, String key, String options)
      throws Exception {
    start("s_server -Verify 2 -naccept 1 -accept 127.0.0.1:0", protocol, key, options);
    try (Socket socket = new Socket(LOOPBACK, Integer.parseInt(awaitOutput("ACCEPT 127.0.0.1:")))) {
      converse(Stack.OURS.client(protocol, Identity.of(key)), socket, protocol, key);
    }
  }

  /** OpenSSL lists SHA-384 and certificate suites first, and neither works with the key. */
  @ParameterizedTest
  @CsvSource({"TLSv1.3,''", "TLSv1.3,-groups X448:P-521", "TLSv1.2,''"})
  void serverTakesOpenSslsPreSharedKeyEvenInTheClientsSuiteOrder(String protocol, String options)
      throws Exception {
    SSLEngine engine = Stack.server(PreSharedKeyTest.KNOWS_KEY);
    Stack.configure(engine, parameters -> parameters.setUseCipherSuitesOrder(false));
    serve(engine, protocol, psk("sensor") + " " + options);

    assertThat(Stack.session(engine).pskIdentity().orElseThrow())
        .isEqualTo(PreSharedKeyTest.IDENTITY);
  }

  @Test
  void serverGoesOnWithCertificatesAfterAnUnknownIdentityOnTls13() throws Exception {
    SSLEngine engine = Stack.server(PreSharedKeyTest.KNOWS_KEY);
    serve(engine, "TLSv1.3", psk("stranger"));

    assertThat(Stack.session(engine).pskIdentity()).isEmpty();
    assertThat(engine.getSession().getLocalCertificates()).isNotEmpty();
  }

  @ParameterizedTest
  @CsvSource({"TLSv1.3,''", "TLSv1.3,-groups X448:P-521", "TLSv1.2,''"})
  void clientProvesAPreSharedKeyToOpenSsl(String protocol, String options) throws Exception {
    String command = "s_server -naccept 1 -accept 127.0.0.1:0";
    start(command, protocol, "secp256r1", psk("sensor") + " " + options);
    SSLEngine engine =
        PreSharedKeyTest.client(protocol, PreSharedKeyTest.IDENTITY, PreSharedKeyTest.KEY);
    try (Socket socket = new Socket(LOOPBACK, Integer.parseInt(awaitOutput("ACCEPT 127.0.0.1:")))) {
      converse(engine, socket, protocol);
    }

    assertThat(Stack.session(engine).pskIdentity()).isPresent();
  }

  private static String psk(String identity) {
    return "-psk_identity " + identity + " -psk " + HexFormat.of().formatHex(PreSharedKeyTest.KEY);
  }

  private void serve(SSLEngine engine, String protocol, String options) throws Exception {
    try (ServerSocket listener = new ServerSocket(0, 1, LOOPBACK)) {
      String command = "s_client -connect 127.0.0.1:" + listener.getLocalPort();
      start(command, protocol, "secp256r1", options);
      try (Socket socket = listener.accept()) {
        converse(engine, socket, protocol);
      }
    }
  }

  private void converse(SSLEngine engine, Socket socket, String protocol, String key)
      throws Exception {
    converse(engine, socket, protocol);
    assertThat(engine.getSession().getPeerCertificates()).startsWith(Identity.of(key).chainArray());
  }

  private void converse(SSLEngine engine, Socket socket, String protocol) throws Exception {
    End end = new End(engine);
    socket.setTcpNoDelay(true);
    end.pumpUntil(socket, () -> end.timesFinished > 0);

    assertThat(HexFormat.of().parseHex(awaitOutput("Keying material: ")))
        .isEqualTo(Stack.export(engine, Stack.NO_CONTEXT));
    assertThat(engine.getSession().getProtocol()).isEqualTo(protocol);

    // On TLS 1.3 the server's session tickets arrive ahead of this line.
    openssl.getOutputStream().write("from openssl\n".getBytes(US_ASCII));
    openssl.getOutputStream().flush();
    end.pumpUntil(socket, () -> end.received().length > 0);
    assertThat(end.received()).asString(US_ASCII).isEqualTo("from openssl\n");

    if (protocol.equals("TLSv1.3")) {
      engine.beginHandshake();
    }
    socket.getOutputStream().write(end.write("from the engine\n".getBytes(US_ASCII)));
    assertThat(awaitOutput("from the ")).isEqualTo("engine");
  }

  private void start(String command, String protocol, String key, String options) throws Exception {
    Identity identity = Identity.of(key);
    Pem.write(directory.resolve("key.pem"), "PRIVATE KEY", identity.key().getEncoded());
    Pem.write(directory.resolve("leaf.pem"), "CERTIFICATE", identity.leaf().getEncoded());
    Pem.write(
        directory.resolve("chain.pem"), "CERTIFICATE", Identity.INTERMEDIATE.leaf().getEncoded());
    Pem.write(directory.resolve("root.pem"), "CERTIFICATE", Identity.ROOT.leaf().getEncoded());
    String line =
        String.join(
            " ",
            "openssl",
            command,
            protocol.equals("TLSv1.3") ? "-tls1_3" : "-tls1_2",
            "-key key.pem -cert leaf.pem -cert_chain chain.pem -CAfile root.pem",
            "-verify_return_error -keymatexportlen 32 -keymatexport",
            Stack.LABEL,
            options);
    openssl =
        new ProcessBuilder(line.split(" ", 0))
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .start();
    output = openssl.inputReader(ISO_8859_1);
  }

  /** Returns the rest of the next line that has the marker. */
  private String awaitOutput(String marker) throws IOException {
    StringBuilder skipped = new StringBuilder();
    for (String line = output.readLine(); line != null; line = output.readLine()) {
      if (line.contains(marker)) {
        return line.substring(line.indexOf(marker) + marker.length()).strip();
      }
      skipped.append(line).append('\n');
    }
    throw new AssertionError("openssl ended without \"" + marker + "\":\n" + skipped);
  }
}
