package dev.propolis.it.client;

import static dev.propolis.it.support.Collector.utf8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.PropolisClient;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A device that starts with the broker's address, a trust file and an enrolment code. */
@ExtendWith(SharedStack.class)
class BootstrapIT {
  private static TestStack stack;
  @TempDir Path dir;

  @BeforeAll
  static void makeRole(TestStack shared) throws Exception {
    stack = shared;
    stack.api("POST", "/roles", "name", "newcomers");
    for (String action : List.of("pub", "sub")) {
      stack.api(
          "POST",
          "/roles/newcomers/rules",
          "effect",
          "allow",
          "action",
          action,
          "filter",
          "sealed/new/#");
    }
  }

  @Test
  void twoCommandsThatStartTogetherRegisterOnce() throws Exception {
    Path file =
        file(
            "client.name=pump", "client.uri=https://ward.example/pump", "enrolment.code=" + code());
    try (Program one =
            new Program(
                Program.launcher("sub", "--config", file, "-t", "sealed/new/pump", "-C", 1));
        Program other =
            new Program(
                Program.launcher(
                    "pub",
                    "--config",
                    file,
                    "-t",
                    "sealed/new/pump",
                    "-m",
                    "hello",
                    "-q",
                    1,
                    "-r"))) {
      other.finish(Program.PATIENCE).succeeded();
      assertThat(one.finish(Program.PATIENCE).succeeded().stdout()).isEqualTo("hello\n");
    }
    assertThat(file)
        .content()
        .startsWith("# From the factory\n")
        .contains(
            "\nas.url=" + stack.get("as_url") + "\n",
            "\nas.key-hash=",
            "\nclient.id=pump",
            "\nclient.secret=")
        .doesNotContain("enrolment.code");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
  }

  @Test
  void deviceWithAKeyOfItsOwnNeedsNoSecretAndItsCodeIsGoodOnce() throws Exception {
    String code = "enrolment.code=" + code();
    Path file = file("client.name=keyed", "client.auth=private_key_jwt", code);
    for (int start = 0; start < 2; start++) {
      try (PropolisClient client = Principal.connect(PropolisClient.builder(file))) {
        client.renew();
        client.publish("sealed/new/keyed", utf8(start));
      }
    }
    assertThat(file).content().contains("\nclient.key=").doesNotContain("client.secret");

    try (PropolisClient late = PropolisClient.builder(file("client.name=late", code)).build()) {
      assertThat(Clients.failureOf(late::connect))
          .hasMessageContainingAll("refuses the registration", "invalid_token");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"publish_sealed/new/a  subscribe_sealed/new/b", "[[\"sealed/new/a\",[\"pub\"]]]"})
  void scopeNarrowsTheToken(String scope) throws Exception {
    Path file = file("client.name=narrow", "enrolment.code=" + code(), "scope=" + scope);
    try (PropolisClient client = Principal.connect(PropolisClient.builder(file))) {
      client.publish("sealed/new/a", utf8("in scope"));
      assertThat(Clients.failureOf(() -> Collector.subscribe(client, "sealed/new/a")).reason())
          .contains("out_of_scope");
    }
  }

  @Test
  void clientWithASecretFindsItsServerThroughTheBroker() throws Exception {
    Object secret = stack.api("POST", "/clients", "name", "seeker").get("secret");
    Path file = file("client.id=seeker", "client.secret=" + secret);

    Principal.connect(PropolisClient.builder(file)).close();

    assertThat(file).content().contains("\nas.url=" + stack.get("as_url") + "\n", "\nas.key-hash=");
  }

  private static Object code() throws Exception {
    return stack.api("POST", "/enrolments", "roles", List.of("newcomers")).get("code");
  }

  private Path file(String... lines) throws IOException {
    Path file = Files.createTempDirectory(dir, "device").resolve("device.properties");
    Files.copy(Path.of(stack.get("ca_file")), file.resolveSibling("ca.pem"));
    return Files.writeString(
        file,
        "# From the factory\nbroker.host=127.0.0.1\nbroker.port=%d\naudience=%s\nca.file=ca.pem\ntee.accept-development=true\n%s"
            .formatted(stack.port(), stack.get("audience"), String.join("\n", lines)));
  }
}
