package dev.propolis.it.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.propolis.it.support.Program;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

public class DemoIT {
  /** What every demo that runs to its end reports. FreshCloneIT runs the one without options. */
  public static final List<String> STAGES =
      List.of(
          "as the broker sees it",
          "signed audit records, and match the recording",
          "as the subscriber sees it",
          "refuses the subscription (0x87",
          "refuses the connection (0x87");

  private static final Path RECORD = Program.ROOT.resolve("../shared/data/100.hea");

  private static String demo(Object... options) throws Exception {
    try (Program demo =
        new Program(
            Program.launcher(Stream.concat(Stream.of("demo"), Stream.of(options)).toArray()))) {
      String report = demo.finish(Duration.ofMinutes(12)).succeeded().stdout();
      assertThat(report).contains(STAGES);
      return report;
    }
  }

  @Test
  void pageShowsTheTraceBesideItsCiphertextAndVerifiedResults() throws Exception {
    try (Program demo = new Program(Program.launcher("demo", "--web"))) {
      URI page = URI.create(first("Open (\\S+)", demo.awaitOutput("Ctrl-C").stdout()));
      HttpClient http = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();

      // Five whole seconds at 360 Hz.
      String html =
          await()
              .atMost(Program.PATIENCE)
              .pollInterval(Duration.ofSeconds(1))
              .until(
                  () ->
                      http.send(HttpRequest.newBuilder(page).build(), BodyHandlers.ofString())
                          .body(),
                  body -> body.contains("<td>bed3<td>1800<"));

      assertThat(html).contains("verified, complete", "the TEE simulator").doesNotContain("failed");
      assertThat(first("(?s)class=\"plain\".*?<code>([^<]+)", html))
          .as("a sample near 1024")
          .matches("\\[\\{\"ts\":\\d{13},\"sample\":(9\\d\\d|1[012]\\d\\d).*");
      assertThat(first("(?s)class=\"sealed\".*?<code>(\\w+)", html))
          .hasSize(34)
          .doesNotContain(HexFormat.of().formatHex("sample".getBytes(UTF_8)), "0000000000");
      List<ProcessHandle> servers = demo.handle().descendants().toList();
      assertThat(demo.terminate().stdout()).doesNotContain("FAILED");
      assertThat(servers).isNotEmpty().noneMatch(ProcessHandle::isAlive);
    }
  }

  private static String first(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().findFirst().orElseThrow().group(1);
  }

  @Test
  void wholeRecordArrivesIntact() throws Exception {
    assumeTrue(Files.exists(RECORD), "MIT-BIH record 100 is not beside the checkout");
    assertThat(demo("--record", RECORD))
        .contains(
            "(MLII): 650000 samples sent, 650000 received, 0 differ",
            "all 1300000 samples arrived intact");
  }

  @Test
  @Tag("qemu")
  void packagedExtensionCallsTheSignedTaOnOptee() throws Exception {
    assumeTrue(!System.getProperty("optee.sdk", "").isEmpty(), "optee.sdk is not set");
    assertThat(demo("--tee", "qemu", "--seconds", 30))
        .contains("a generated signal", "OP-TEE in QEMU", "all 32400 samples arrived intact");
  }
}
