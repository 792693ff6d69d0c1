package dev.propolis.cli.internal.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.LoopbackPorts;
import dev.propolis.tools.internal.common.PrivateFiles;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class InitServerTest {
  @TempDir Path temp;

  private Properties init(String name, String options) throws Exception {
    InitServerCommand command = new InitServerCommand();
    new CommandLine(command)
        .parseArgs(
            Stream.concat(
                    Stream.of("--dir", temp.resolve(name).toString()),
                    Stream.of(options.split(" ", -1))
                        .map(word -> word.replace("~", temp.toString())))
                .toArray(String[]::new));
    command.call();
    Properties settings = new Properties();
    settings.load(new StringReader(read(name + "/as/application.properties")));
    return settings;
  }

  private String read(String file) throws IOException {
    return Files.readString(temp.resolve(file));
  }

  @Test
  void keysAreFreshAndPrivate() throws Exception {
    assertThat(init("a", "--url https://as.example.org"))
        .containsEntry("server.port", "443")
        .doesNotContainKey("server.address");
    assertThat(init("b", "--url https://[::1]:8443/"))
        .containsEntry("server.address", "::1")
        .containsEntry("propolis.issuer", "https://[::1]:8443");
    for (String secret : List.of("admin-token", "master-key", "tls-key.pem")) {
      assertThat(read("a/as/" + secret)).isNotEqualTo(read("b/as/" + secret));
      assertThat(Files.getPosixFilePermissions(temp.resolve("a/as/" + secret)))
          .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }
  }

  @Test
  void secondRunKeepsTheKeys() throws Exception {
    init("a", "--url https://localhost");
    String key = read("a/as/master-key");
    assertThatThrownBy(() -> init("a", "--url https://localhost"))
        .hasMessageContaining("not empty");
    assertThat(read("a/as/master-key")).isEqualTo(key);
  }

  @Test
  void brokersKeyStaysWhenItsConfigurationHasBeenMovedAway() throws Exception {
    init("a", "--url https://127.0.0.1:" + LoopbackPorts.reserveAny());
    PrivateFiles.write(temp.resolve("a/brokers/edge/hivemq/conf/propolis.jks"), "the key");
    InitBrokerCommand command = new InitBrokerCommand();
    new CommandLine(command)
        .parseArgs(
            "--dir=" + temp.resolve("a"), "--audience=edge", "--host=127.0.0.1", "--tee=none");

    assertThatThrownBy(command::call).hasMessageContaining("never replaces keys");
  }

  @Test
  void postgresqlTakesThePlaceOfTheDataFolder() throws Exception {
    Files.writeString(temp.resolve("password"), "pw\n");
    assertThat(
            init(
                "a",
                "--url https://localhost --database-url jdbc:postgresql://localhost/p --database-user u --database-password-file ~/password"))
        .containsEntry("propolis.database.url", "jdbc:postgresql://localhost/p")
        .containsEntry("propolis.database.password-file", "database-password")
        .doesNotContainKey("propolis.data-dir");
    assertThat(read("a/as/database-password")).isEqualTo("pw\n");
  }

  @Test
  void clientCertificateTakesThePlaceOfTheDatabasesPassword() throws Exception {
    Files.writeString(temp.resolve("password"), "pw\n");
    assertThat(
            init(
                "a",
                "--url https://localhost --database-url jdbc:postgresql://localhost/p?sslkey=k.p12 --database-user u --database-ssl-password-file ~/password"))
        .containsEntry("propolis.database.ssl-password-file", "database-ssl-password")
        .doesNotContainKey("propolis.database.password-file");
    assertThat(read("a/as/database-ssl-password")).isEqualTo("pw\n");
  }

  @Test
  void keyBesideTheCaNeverReachesClients() throws Exception {
    init("a", "--url https://localhost");
    Files.writeString(temp.resolve("bundle.pem"), read("a/ca.pem") + read("a/as/tls-key.pem"));
    init(
        "b",
        "--url https://localhost --cert ~/a/as/tls.pem --key ~/a/as/tls-key.pem --ca ~/bundle.pem");
    assertThat(read("b/clients/as-ca.pem")).isEqualTo(read("a/ca.pem"));
    assertThat(read("b/as/tls.pem")).isEqualTo(read("a/as/tls.pem"));
  }

  @ParameterizedTest
  @CsvSource({
    "--url http://localhost, https://HOST",
    "--url https://localhost/as, https://HOST",
    "--url https://localhost:70000, 65535",
    "--url https://localhost --database-url jdbc:postgresql:p?sslpassword=x --database-user u, --database-ssl-password-file",
    "--url https://localhost --database-url jdbc:postgresql:p --database-user u, give --database-password-file",
    "--url https://localhost --database-url jdbc:postgresql:p?password=x --database-user u --database-password-file ~/p, not in the URL"
  })
  void badOptionLeavesNothingBehind(String options, String cause) {
    assertThatThrownBy(() -> init("a", options))
        .isInstanceOf(CommandException.class)
        .hasMessageContaining(cause);
    assertThat(temp).isEmptyDirectory();
  }
}
