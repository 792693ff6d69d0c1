package dev.propolis.it.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.Qos;
import dev.propolis.it.support.Command;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/**
 * What {@code admin connections}, {@code refusals} and {@code expiries} show of a real broker and
 * real clients.
 */
@ExtendWith(SharedStack.class)
class ActivityIT {
  private static TestStack stack;

  @BeforeAll
  static void useStack(TestStack shared) {
    stack = shared;
  }

  private static String awaitListing(Predicate<String> expected, Object... command) {
    return await()
        .atMost(Program.PATIENCE)
        .until(() -> stack.admin(command).succeeded().stdout(), expected);
  }

  @Test
  void aClientIsListedWithItsSubscriptionsAndQueueUntilItLeaves() throws Exception {
    Principal watched = stack.add("watched", "watched/#");
    try (RawClient reader = watched.connectRaw().subscribed("watched/+");
        PropolisClient writer = watched.connect()) {
      // The reader acknowledges nothing.
      for (int i = 0; i < 3; i++) {
        writer.publish(Message.builder("watched/a").qos(Qos.AT_LEAST_ONCE).build());
      }

      assertThat(
              awaitListing(
                      text ->
                          text.contains("3 queued, subscribed")
                              && text.contains("exporter, 0 queued"),
                      "connections",
                      "--client",
                      "watched")
                  .lines())
          .satisfiesExactly(
              line ->
                  assertThat(line)
                      .matches(
                          "broker broker says: watched as \"watched:raw\" from 127.0.0.1 since \\S+, proof challenge, 3 queued, subscribed to \"watched/\\+\""),
              line -> assertThat(line).endsWith("proof exporter, 0 queued, no subscriptions"));
      Program.Result first =
          stack.admin("--json", "connections", "--client", "watched", "--limit", 1).succeeded();
      assertThat(first.stdout())
          .startsWith("[{")
          .contains("\"client_id\":\"watched:raw\"", "\"queued\":3")
          .doesNotContain("exporter");
      String after = first.stderr().strip().replaceFirst("(?s).*--after ", "");
      assertThat(
              stack
                  .admin("connections", "--client", "watched", "--after", after)
                  .succeeded()
                  .stdout())
          .hasLineCount(1)
          .contains("exporter");

      reader.disconnect();
      awaitListing(
          text -> !text.contains("watched:raw") && text.contains("exporter"),
          "connections",
          "--broker",
          "broker",
          "--client",
          "watched");
    }
    awaitListing(String::isEmpty, "connections", "--client", "watched");
    stack.admin("connections", "--client", "wotched").failedWith("wotched");
  }

  @Test
  void refusalsOfTheServerTheBrokerAndTheClientsOwnGrantAreListed(@TempDir Path temp)
      throws Exception {
    Principal refused = stack.add("refused", "refused/#", "sealed/refused");
    String settings = Files.readString(refused.config());
    Path wrong =
        Files.writeString(temp.resolve("wrong"), settings.replace(refused.secret(), "wrong"));
    Path choosy =
        Files.writeString(
            temp.resolve("choosy"),
            settings.replace("accept-development=true", "accept-development=false"));

    Command.run("pub", "--config", wrong, "-t", "refused/a", "-m", "x")
        .failedWith("invalid_client");
    Command.run("sub", "--config", refused.config(), "-t", "theirs/#").failedWith("0x87");
    Command.run("sub", "--config", choosy, "-t", "sealed/refused").failedWith("development");
    try (PropolisClient client =
        refused.builder().will(Message.builder("theirs/will").build()).build()) {
      assertThatThrownBy(client::connect).hasMessageContaining("theirs/will");
    }
    // A process of its own, which ends as soon as it has failed.
    Program.propolis("pub", "--config", refused.config(), "-t", "theirs/a", "-m", "the payload")
        .failedWith("not authorized");

    assertThat(awaitListing(text -> text.lines().count() == 5, "refusals", "--client", "refused"))
        .contains(
            "the server says: refused from 127.0.0.1: token_refused, wrong_secret",
            "broker broker says: refused",
            "subscribe_refused \"theirs/#\", out_of_scope",
            "by its own grant, says: refused: publish_refused \"theirs/a\", out_of_scope",
            "subscribe_refused \"sealed/refused\", protection_unavailable",
            "connect_refused, out_of_scope")
        .doesNotContain("the payload");
    assertThat(
            stack
                .admin("refusals", "--client", "refused", "--source", "client", "--json")
                .succeeded()
                .stdout())
        .contains("\"source\":\"client\"")
        .doesNotContain("wrong_secret");
  }

  @Test
  void theBrokersCertificateAndARuleAreAmongTheExpiries() throws Exception {
    stack
        .add("temporary")
        .rule("allow", "pub", "temporary/#", "expires_at", "2099-01-01T00:00:00Z");

    awaitListing(
        text ->
            text.contains("a certificate of the broker broker, by its own word")
                && text.contains("the authorization server's certificate"),
        "expiries",
        "--kind",
        "certificate");
    assertThat(stack.admin("expiries", "--client", "temporary").succeeded().stdout())
        .matches("2099-01-01T00:00:00Z rule \\d+ of temporary \\(allow pub temporary/#\\)\n");
  }

  @Test
  void theDoctorJudgesTheCertificatesThatTheServerKnowsOf(@TempDir Path site) throws Exception {
    // All that the doctor needs of a folder that `init server` has written.
    Files.createDirectory(site.resolve("as"));
    for (String file : List.of("as/admin-token", "ca.pem")) {
      Files.copy(stack.dir.resolve(file), site.resolve(file), StandardCopyOption.COPY_ATTRIBUTES);
    }
    Files.writeString(
        site.resolve("site.json"),
        "{\"version\":1,\"as_url\":\"%s\"}".formatted(stack.get("as_url")));

    assertThat(Command.run("doctor", "--dir", site).succeeded().stdout().lines())
        .allMatch(line -> line.startsWith("ok"))
        .anyMatch(line -> line.contains("certificates: none ends before"));
  }
}
