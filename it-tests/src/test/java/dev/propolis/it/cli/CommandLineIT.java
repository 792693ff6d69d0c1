package dev.propolis.it.cli;

import static dev.propolis.it.support.Collector.utf8;
import static dev.propolis.it.support.Program.propolis;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.support.Command;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.crypto.Entropy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(SharedStack.class)
class CommandLineIT {
  private static TestStack stack;
  private static Principal user;

  @TempDir Path temp;

  @BeforeAll
  static void addClient(TestStack shared) throws Exception {
    stack = shared;
    stack
        .admin(
            (Object[])
                "client add cli --pub sealed/cli/# --sub sealed/cli/# --pub cli/# --sub cli/#"
                    .split(" ", -1))
        .succeeded();
    user = new Principal(stack, "cli");
  }

  private static Object[] command(String name, Object... arguments) {
    return Stream.concat(Stream.of(name, "--config", user.config()), Stream.of(arguments))
        .toArray();
  }

  private static Program subscriber(Object... arguments) throws IOException {
    return new Program(Program.launcher(command("sub", arguments))).awaitOutput("subscribed to");
  }

  @ParameterizedTest
  @ValueSource(strings = {"cli/a", "sealed/cli/a"})
  void textAndLinesArriveAsTheyWereGiven(String topic) throws Exception {
    try (Program sub = subscriber("-t", topic, "-v", "-C", 6)) {
      Command.run(command("pub", "-t", topic, "-m", "@file")).succeeded();
      Command.run(command("pub", "-t", topic, "-m", "-r", "-q", 2)).succeeded();
      try (Program pub = new Program(Program.launcher(command("pub", "-t", topic, "-l")))) {
        pub.stdin().write(utf8("größe\n\ncrlf\r\nlast"));
        assertThat(pub.finish(Program.PATIENCE).succeeded().stdout()).isEmpty();
      }
      String expected =
          Stream.of("@file", "-r", "größe", "(null)", "crlf\r", "last")
              .map(line -> topic + " " + line + "\n")
              .collect(Collectors.joining());
      assertThat(sub.finish(Program.PATIENCE).succeeded().stdout().getBytes(ISO_8859_1))
          .isEqualTo(utf8(expected));
    }
  }

  @Test
  void retainedFileComesBackByteForByte() throws Exception {
    byte[] content = Entropy.bytes(100_000);
    Command.run(
            command(
                "pub",
                "-t",
                "sealed/cli/file",
                "-f",
                Files.write(temp.resolve("a b.bin"), content),
                "-r",
                "-q",
                1))
        .succeeded();
    assertThat(
            propolis(command("sub", "-t", "sealed/cli/file", "-C", 1, "-N"))
                .succeeded()
                .stdout()
                .getBytes(ISO_8859_1))
        .isEqualTo(content);
  }

  @Test
  void timeoutExitsAsMosquittoSubDoes() throws Exception {
    Program.Result result = propolis(command("sub", "-t", "cli/silent", "-W", 1));
    result.failedWith("Timed out");
    assertThat(result.status()).isEqualTo(27);
  }

  @Test
  void failuresNameTheirCause() throws Exception {
    propolis(command("pub", "-t", "other", "-m", "x"))
        .failedWith("not authorized to publish to other");
    Command.run(command("sub", "-t", "#")).failedWith("0x87");
    Command.run(command("pub", "-t", "cli/#", "-m", "x")).failedWith("wildcards");
    Command.run(command("pub", "-t", "cli/a", "-f", temp.resolve("none")))
        .failedWith("none: no such file");
    Command.run(command("pub", "-t", "cli/a", "-m", "x", "-q", 3)).failedWith("0, 1 or 2");
    Path wrongSecret =
        Files.writeString(
            temp.resolve("wrong.properties"),
            Files.readString(user.config()).replace(user.secret(), "wrong"));
    Command.run("pub", "--config", wrongSecret, "-t", "cli/a", "-m", "x")
        .failedWith("invalid_client");
    Command.run("admin", "--dir", temp, "client", "add", "x").failedWith("holds no stack");
    stack.admin("client", "add", "../x").failedWith("a name must be");
    stack.admin("client", "add", "x", "--pub", "a/#/b").failedWith("last level");
    stack.admin("client", "revoke", "nobody").failedWith("nobody");
    stack.admin("topic", "protect", "sealed/x", "e2e").failedWith("sealed/#");
  }

  @Test
  void addingAClientTwiceKeepsItsPrivateFile() throws Exception {
    String secret = user.secret();
    stack.admin("client", "add", "cli").failedWith("cli");
    assertThat(user.secret()).isEqualTo(secret);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(user.config())))
        .isEqualTo("rw-------");
  }

  @Test
  void protectSaysWhenOlderGrantsEnd() throws Exception {
    user.credentials();
    assertThat(stack.admin("topic", "protect", "cli/later", "sealed").succeeded().stdout())
        .matches("cli/later is sealed; the last older grant expires at \\d{4}-.*Z\n");
    assertThat(stack.admin("topic", "protect", "sealed/cli/a", "plain").succeeded().stderr())
        .contains("sealed/# stay sealed");
  }

  /** {@link Command} has the class path of every command but this one. */
  @Test
  void kafkaBridgeNamesTheFolderThatItLacks() throws Exception {
    Program.Result result =
        Command.run("bridge", "kafka", "--kafka", "k", "--config", "edge", "-t", "ward/#");

    assertThat(result.status()).isEqualTo(1);
    assertThat(result.stderr()).contains("Kafka's client is missing", "lib/kafka");
  }
}
