package dev.propolis.tools.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpsServer;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.tools.internal.common.LoopbackPorts;
import dev.propolis.tools.internal.common.PrivateCa;
import dev.propolis.tools.internal.common.PrivateFiles;
import dev.propolis.tools.internal.common.StackFolder;
import dev.propolis.tools.internal.common.Unreachable;
import java.io.IOException;
import java.net.ConnectException;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpTimeoutException;
import java.nio.channels.UnresolvedAddressException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each way in which the server cannot be had is told apart. */
class FailedCallsTest {
  private static final String IS_IT_RUNNING = "running?";

  @TempDir Path temp;
  private StackFolder folder;
  private PrivateCa ca;

  @BeforeEach
  void create() throws Exception {
    folder = new StackFolder(temp);
    ca = new PrivateCa("test");
    PrivateFiles.write(folder.caFile(), PrivateCa.pem(ca.certificate()));
    PrivateFiles.write(folder.adminToken(), "token");
  }

  @ParameterizedTest
  @CsvSource({
    "false, 1, 127.0.0.1, the certificate is not from a trusted CA",
    "true, -1, 127.0.0.1, the certificate has expired",
    "true, 1, other.example, No subject alternative names matching"
  })
  void certificateThatIsNotTrustedIsNamed(boolean fromTheCa, int hours, String host, String cause)
      throws Exception {
    PrivateCa issuer = fromTheCa ? ca : new PrivateCa("other");
    HttpsServer server =
        TestHttps.serve(
            issuer.issue(PrivateCa.newKeyPair(), Duration.ofHours(hours), "server", host));
    try {
      assertThatThrownBy(() -> call(server.getAddress().getPort()))
          .hasMessageContainingAll("is not trusted", cause, folder.caFile().toString())
          .hasMessageNotContaining(IS_IT_RUNNING);
    } finally {
      server.stop(0);
    }
  }

  @Test
  void onlyAClosedPortSuggestsThatTheServerIsDown() throws Exception {
    int port = LoopbackPorts.reserveAny();
    assertThatThrownBy(() -> call(port))
        .hasMessageContainingAll("the connection was refused", IS_IT_RUNNING);

    HttpsUrl url = HttpsUrl.parse("https://as.example.org");
    IOException unknownName = new ConnectException();
    unknownName.initCause(new UnresolvedAddressException());
    Map.of(
            unknownName,
            "the host name is unknown",
            new HttpConnectTimeoutException("late"),
            "firewalls",
            new HttpTimeoutException("late"),
            "may still carry the request out",
            new IOException("reset"),
            "ended without an answer")
        .forEach(
            (failure, cause) ->
                assertThat(Unreachable.because(failure, url, "ca.pem"))
                    .hasMessageContaining(cause)
                    .hasMessageNotContaining(IS_IT_RUNNING));
  }

  @Test
  void stackThatIsStartingIsNotCalledMissing() throws IOException {
    assertThatThrownBy(() -> Endpoints.open(folder, null)).hasMessageContaining("holds no stack");
    Files.createFile(folder.lock());
    assertThatThrownBy(() -> Endpoints.open(folder, null))
        .hasMessageContaining("has not started yet");
    assertThatThrownBy(() -> Endpoints.open(new StackFolder(folder.caFile()), null))
        .hasMessageContaining("not a folder that this user may read");
  }

  private void call(int port) throws Exception {
    AdminApi.at("https://127.0.0.1:" + port, folder).rootKey();
  }
}
