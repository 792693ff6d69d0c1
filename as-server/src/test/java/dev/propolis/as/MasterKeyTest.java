package dev.propolis.as;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.as.Api.Login;
import dev.propolis.as.Api.RegisteredBroker;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MasterKeyTest {
  private static final String KEY = "propolis.master-key-file";
  private static final String SPARE = "propolis.spare-master-key-file";

  private final TestClock clock = new TestClock();
  private Installation installation;

  @BeforeEach
  void install(@TempDir Path folder) throws Exception {
    installation = new Installation(folder);
  }

  @Test
  void noStoredKeyIsReadableOrOpensInAnotherRow() throws Exception {
    try (TestServer server = new TestServer(installation, clock)) {
      RegisteredBroker broker = server.api.addBroker("edge");
      server.api.addBroker("other");
      Login client = server.api.addClient("a");

      assertThat(column(server, "SELECT key_material FROM broker"))
          .noneMatch(stored -> hex(stored).contains(hex(broker.tokenKey().reveal())));
      byte[] root =
          column(server, "SELECT key_material FROM signing_key WHERE purpose = 'ROOT'").get(0);
      VerifyingKey publicRoot = server.api.root();
      for (int from = 0; from + 32 <= root.length; from++) {
        assertThat(SigningKey.fromSeed(Arrays.copyOfRange(root, from, from + 32)).verifyingKey())
            .isNotEqualTo(publicRoot);
      }

      server
          .database()
          .sql("UPDATE broker SET key_material = ? WHERE audience = 'other'")
          .param(root)
          .update();
      server.api.token(client, Map.of("audience", "other")).expectError(500, "server_error");
    }

    assertStartFails("'broker other'");
  }

  @Test
  void aWrongKeyStopsTheStartAndWithTheOldOneAsSpareTakesItsPlace() throws Exception {
    RegisteredBroker broker;
    Answer issued;
    try (TestServer server = new TestServer(installation, clock)) {
      broker = server.api.addBroker("edge");
      issued = server.api.tokenAndGrant(server.api.addClient("a"));
    }
    String old = Files.readString(Path.of(installation.get(KEY)));
    installation.setFile(KEY, Installation.newMasterKey());
    assertStartFails("not this database's master key");

    installation.setFile(SPARE, "\uFEFF" + old.strip().toUpperCase(Locale.ROOT) + "\r\n");
    new TestServer(installation, clock).close();
    installation.unset(SPARE);

    try (TestServer server = new TestServer(installation, clock)) {
      Api api = server.api;
      assertThat(api.verifyGrant(issued).principal()).isEqualTo("a");
      assertThat(api.verifyToken(api.token(api.addClient("b")), broker, clock).subject())
          .isEqualTo("b");
      assertThat(api.admin("GET", "/audit?event=master_key_changed").json().get("events"))
          .hasSize(1);
    }
  }

  @Test
  void aKeyThatIsMalformedReusedOrKeptWithTheDataStopsTheStart() throws Exception {
    for (String text : List.of("", "ab".repeat(31), "ab".repeat(33), "xy".repeat(32))) {
      installation.setFile(KEY, text);
      assertStartFails("64 hex digits");
    }

    installation.set(KEY, installation.get("propolis.admin-token-file"));
    assertStartFails("admin token");

    installation.useEmbeddedDatabase();
    Path inside = Files.createDirectory(installation.dataFolder()).resolve("key");
    installation.set(KEY, Files.writeString(inside, Installation.newMasterKey()).toString());
    assertStartFails("in the data folder");
  }

  private void assertStartFails(String cause) {
    assertThat(TestServer.failureToStart(installation)).contains(KEY, cause);
  }

  private static List<byte[]> column(TestServer server, String select) {
    return server.database().sql(select).query((row, index) -> row.getBytes(1)).list();
  }

  private static String hex(byte[] bytes) {
    return HexFormat.of().formatHex(bytes);
  }
}
