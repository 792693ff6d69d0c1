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
  void start() throws IOException {
    server = new StationServer(station, "<b>record");
    url = URI.create(server.url());
    HexFormat hex = HexFormat.of();
    station.onSamples(bed, hex.parseHex("04000410"), hex.parseHex("01c0ffee42" + "00".repeat(16)));
  }

  @Test
  void pageHasBothSidesOfAMessageAndARecordsTextStaysText() throws IOException {
    assertThat(get(url.getAuthority(), url.getPath()))
        .startsWith("HTTP/1.1 200")
        .contains("<code>04000410</code>", "<code>c0ffee42</code>", "21 bytes")
        .contains("&lt;i&gt;II", "&lt;b&gt;record", "default-src 'none'");
  }

  @Test
  void pausedPageDoesNotReload() throws IOException {
    assertThat(get(url.getAuthority(), url.getPath())).contains("refresh");
    assertThat(get(url.getAuthority(), url.getPath() + "paused"))
        .contains("Resume")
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
}
