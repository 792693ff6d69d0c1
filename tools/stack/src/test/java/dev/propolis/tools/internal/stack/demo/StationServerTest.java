package dev.propolis.tools.internal.stack.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StationServerTest {
  private final Bed bed = new Bed("bed1", new Recording.Signal("<i>II", new short[2]), 2);
  private final Station station = new Station(List.of(bed), 2);
  @AutoClose private StationServer server;
  private URI url;

  @BeforeEach
  void start() throws Exception {
    server = new StationServer(station, "<b>record");
    url = URI.create(server.url());
    station.onSamples(
        bed,
        EcgJson.write(new short[] {1024, 1040, Recording.MISSING, 1030}, 0, 4, i -> i),
        HexFormat.of().parseHex("01" + "c0ffee42".repeat(5) + "00".repeat(16)));
  }

  @Test
  void pageHasBothSidesOfAMessageAndARecordsTextStaysText() throws IOException {
    assertThat(get(url.getAuthority(), url.getPath()))
        .startsWith("HTTP/1.1 200")
        .contains("<code>[{\"ts\":0,\"sample\":1024}", "c0ffee42</code>", "37 bytes")
        .contains("&lt;i&gt;II", "&lt;b&gt;record", "default-src 'none'");
  }

  @Test
  void pausedPageDoesNotReload() throws IOException {
    assertThat(get(url.getAuthority(), url.getPath())).contains("refresh", "autofocus>Pause");
    assertThat(get(url.getAuthority(), url.getPath() + "paused"))
        .contains("autofocus>Resume")
        .doesNotContain("refresh");
  }

  @Test
  void pageNeedsItsSecretAddressAndItsOwnHost() throws IOException {
    assertThat(url.getHost()).isEqualTo("127.0.0.1");
    assertThat(
            List.of(
                get(url.getAuthority(), "/"),
                get(url.getAuthority(), "/" + "A".repeat(22) + "/"),
                get("rebound.example:" + url.getPort(), url.getPath())))
        .allSatisfy(answer -> assertThat(answer).startsWith("HTTP/1.1 404").doesNotContain("bed1"));
  }

  private String get(String host, String path) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), url.getPort())) {
      socket.setSoTimeout(60_000);
      String request =
          "GET " + path + " HTTP/1.1\r\nHost: " + host + "\r\nConnection: close\r\n\r\n";
      socket.getOutputStream().write(request.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  @Test
  void traceBreaksOffAtAMissingSample() throws IOException {
    assertThat(get(url.getAuthority(), url.getPath()))
        .containsPattern("plain trace\"><path d=\"M[0-9.,]+L[0-9.,]+M[0-9.,]+\"");
  }
}
