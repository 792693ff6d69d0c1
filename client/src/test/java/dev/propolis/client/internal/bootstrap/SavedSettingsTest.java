package dev.propolis.client.internal.bootstrap;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.internal.ScriptedBroker;
import dev.propolis.client.internal.ScriptedPeers;
import dev.propolis.client.internal.TestCa;
import dev.propolis.client.internal.support.Events;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the client reads from the files that it is given, and what it writes back. */
class SavedSettingsTest extends ScriptedPeers {
  private static final String CODE = "enrolment.code=the-code\n";

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void otherLinesTheirEndsAndTheEncodingStayAsTheyWere(String charset) {
    String before =
        "\uFEFFclient.secret : ol\\\r\n  d\r\n# Größe \\\r\nenrolment.code=x\r\n\r\nscope=publish_a \\\r\n  client.id=b";
    String after =
        "\uFEFFclient.secret=n\\\\ew\r\n# Größe \\\r\n\r\nscope=publish_a \\\r\n  client.id=b\r\nclient.id=me\r\n";
    Map<Setting, String> changes =
        Map.of(Setting.CLIENT_SECRET, "n\\ew", Setting.ENROLMENT_CODE, "", Setting.CLIENT_ID, "me");
    assertThat(PropertiesText.with(before.getBytes(Charset.forName(charset)), changes))
        .isEqualTo(after.getBytes(Charset.forName(charset)));
  }

  @Test
  void newLineIsNotSwallowedByALastOneThatEndsInABackslash() {
    byte[] changed =
        PropertiesText.with(
            "# é\naudience=a\\".getBytes(ISO_8859_1), Map.of(Setting.CLIENT_ID, "me"));
    assertThat(changed).asString(ISO_8859_1).startsWith("# é\n");
    assertThat(PropertiesFile.parse(dir, changed).optional(Setting.CLIENT_ID)).contains("me");
  }

  @Test
  void nameIsSavedWhateverTheFilesEncoding() {
    byte[] changed =
        PropertiesText.with("# é\n".getBytes(ISO_8859_1), Map.of(Setting.CLIENT_ID, "Küche 1"));
    assertThat(PropertiesFile.parse(dir, changed).optional(Setting.CLIENT_ID)).contains("Küche 1");
  }

  @Test
  void serverCannotAddASettingOfItsOwn() throws Exception {
    server.tampering = answer -> answer.put("client_secret", "x\ntee.accept-development=true");
    Path file = usualFile(CODE);
    assertThat(failureOf(file)).hasMessageContaining("not printable ASCII");
    assertThat(file).content().doesNotContain("tee.");
  }

  @Test
  void codeIsNotSpentIfTheCredentialsCouldNotBeSaved() throws Exception {
    Path file = usualFile(CODE);
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("r--------"));
    assertThat(failureOf(file)).hasMessageContainingAll("cannot save to", "read-only");
    assertThat(server.posts).isEmpty();
  }

  @Test
  void clientsThatStartTogetherRegisterOnceAndSaveThroughALink() throws Exception {
    Path file = usualFile(CODE);
    Path link = Files.createSymbolicLink(dir.resolve("link.properties"), file);
    List<CompletableFuture<Void>> started =
        Stream.of(link, file, link)
            .map(path -> PropolisClient.builder(path).buildAsync())
            .toList()
            .stream()
            .map(
                client ->
                    client.connect().whenComplete((done, failure) -> client.disconnect().join()))
            .toList();
    assertThat(started)
        .allSatisfy(
            each -> assertThatThrownBy(each::join).hasMessageContaining(REACHED_THE_BROKER));
    assertThat(server.posts).extracting(Map.Entry::getKey).containsOnlyOnce("/register");
    assertThat(link).isSymbolicLink();
    assertThat(file).content().endsWith("ca.file=ca.pem\nclient.id=me\nclient.secret=new-secret\n");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
  }

  @Test
  void secretOfAnotherClientIsNotTakenUp() throws Exception {
    Path file = usualFile("client.id=another\nclient.secret=its-secret\n");
    assertThat(new SecretAccount("me", "mine", file, new Events(event -> {})).reload()).isFalse();
    assertThat(new SecretAccount("another", "old", file, new Events(event -> {})).reload())
        .isTrue();
  }

  @Test
  void expiringSecretThatCannotBeSavedIsKeptAndReported() throws Exception {
    server.tampering = answer -> answer.put("propolis_secret_expires_in", 60);
    Path file = usualFile(ACCOUNT);
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("r--------"));
    CompletableFuture<ClientEvent> event = new CompletableFuture<>();
    try (PropolisClient client = PropolisClient.builder(file).onEvent(event::complete).build()) {
      assertThatThrownBy(client::connect).hasMessageContaining(REACHED_THE_BROKER);
    }
    assertThat(event.get(60, TimeUnit.SECONDS).toString())
        .contains("secret expiring", "in 60 s", "read-only");
    assertThat(server.posts).extracting(Map.Entry::getKey).containsExactly("/token");
  }

  @ParameterizedTest
  @ValueSource(strings = {"PKCS12", "JKS"})
  void serverByHostAndPortAndKeyStoresAreTaken(String type) throws Exception {
    TestCa.Identity device = ca.issue("device");
    store(ca.trustStore(type), "trust");
    store(device.keyStore(), "device.p12");
    replaceBroker(new ScriptedBroker(brokerIdentity, ca.trust()));
    String lines =
        ACCOUNT
            + "transport=TLS\nas.host=127.0.0.1\nas.port="
            + server.port()
            + "\nca.file=trust\n";
    String password = TestCa.PASSWORD + "\n";

    assertThat(
            failureOf(
                file(
                    lines
                        + "ca.password="
                        + password
                        + "key.file=device.p12\nkey.password="
                        + password)))
        .hasMessageContaining(REACHED_THE_BROKER);
    assertThat(broker.clientCertificates).containsExactly(device.certificate());
    assertThat(failureOf(file(lines + "ca.password=wrong")))
        .hasMessageContaining("does not open with that password");
    assertThat(
            failureOf(
                file(
                    lines
                        + "ca.password="
                        + password
                        + "key.file=trust\nkey.password="
                        + password)))
        .hasMessageContaining("holds no private key");
  }

  private void store(KeyStore store, String name) throws Exception {
    try (OutputStream output = Files.newOutputStream(dir.resolve(name))) {
      store.store(output, TestCa.PASSWORD.toCharArray());
    }
  }
}
