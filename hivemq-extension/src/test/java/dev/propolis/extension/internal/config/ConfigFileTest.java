package dev.propolis.extension.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.engine.EngineSettings;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.wire.Base64Url;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigFileTest {
  private static final String SECRET = "the-brokers-secret";
  private static final String TOKEN_KEY = Base64Url.encode(Entropy.bytes(32));

  private static final Map<String, String> ENVIRONMENT =
      Map.of(
          "SECRET",
          SECRET,
          "MARKUP",
          "</secret>&$1${ENV:SECRET}",
          "COUNT",
          "3",
          "HOST",
          "as.example.net");

  @TempDir Path home;

  /** The shipped example, filled in. */
  static String example() throws IOException {
    return Files.readString(Path.of("src/dist/conf/examples/config.xml"))
        .replace("<root-key>", "<root-key>" + SigningKey.generate().verifyingKey())
        .replace("<secret>", "<secret>" + SECRET)
        .replace("<token-key>", "<token-key>\n  " + TOKEN_KEY);
  }

  private ExtensionConfig read(String text) throws Exception {
    Files.writeString(Files.createDirectories(home.resolve("conf")).resolve("config.xml"), text);
    return ConfigFile.read(home, ENVIRONMENT).config();
  }

  @Test
  void readsTheExampleAsWindowsSavesIt() throws Exception {
    ExtensionConfig config = read("\uFEFF" + example().replace("\n", "\r\n"));
    assertThat(config.issuer()).isEqualTo("https://as.example.org:8443");
    assertThat(config.caFile()).isEqualTo(home.resolve("conf/ca.pem"));
    assertThat(config.brokerSecret()).isEqualTo(SECRET);
    assertThat(Base64Url.encode(config.tokenKey().reveal())).isEqualTo(TOKEN_KEY);
    assertThat(config.bindClientId()).isTrue();
    assertThat(config.tee())
        .isEqualTo(
            new ExtensionConfig.Tee(
                false, "libteec.so.2", 2, 4096, true, 0, EngineSettings.DEFAULT, 1024L << 20));
    assertThat(config.toString()).doesNotContain(SECRET, TOKEN_KEY);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "https://as | http://as | line 5: <url> is not valid",
        "ward-3 | ${ENV:UNSET} | line 13: the environment variable UNSET is not set",
        "ward-3 | ${WARD} | line 13: a variable must be written as ${ENV:NAME}",
        ">optee< | >${ENV:SECRET}< | Value '${ENV:SECRET}' is not",
        "https://as | https://user:the-brokers-secret@as | <url> is not valid",
        "<root-key> | <root-key>AA | <root-key> is not valid",
        "<token-key> | <token-key>! | <token-key> is not valid",
        "the-brokers-secret | '' | <secret> is not valid: it is empty",
        "ward-3 | ward:3 | <audience> is not valid",
        ">optee< | >opt< | line 20",
        "<tee> | <tee><typo/> | line 19",
        "</broker> | '' | line 19",
        "version=\"1\"> | version=\"2\"> | line 3",
        "<propolis | <!DOCTYPE p SYSTEM \"p.dtd\"><propolis | DOCTYPE"
      })
  void namesTheFileAndTheFault(String good, String bad, String message) throws Exception {
    String text = example().replace(good, bad);
    assertThatThrownBy(() -> read(text))
        .isInstanceOf(StartException.class)
        .hasMessageContainingAll("config.xml", message)
        .hasMessageNotContainingAny(SECRET, TOKEN_KEY);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "<secret><%s></secret>",
        "<secret%s</secret>",
        "<secret>%s</secret><tls-engine>%1$s</tls-engine>",
        "<secret>${ENV:%s}</secret>"
      })
  void secretThatIsPastedInTheWrongPlaceIsNotQuoted(String slip) throws Exception {
    String secret = "Zk3_9qLw0aPXb7TnR2vYc5HdJ8sGm1EuK4oFi6NxQWA";
    String text = example().replace("<secret>" + SECRET + "</secret>", slip.formatted(secret));

    assertThatThrownBy(() -> read(text))
        .hasMessageContaining("config.xml, line 14")
        .hasMessageNotContaining(secret.substring(20));
  }

  @Test
  void listenersAreClosedUnlessNamedAndPassingOnNeedsBoundClientIds() throws Exception {
    String text =
        example()
            .replace(
                "<tee>",
                "<listeners><listener name=' old ' tokenless='next-extension'/></listeners><tee>");

    assertThat(read(example()).listeners()).isEmpty();
    assertThat(read(text).listeners())
        .containsExactly(Map.entry("old", ExtensionConfig.Tokenless.NEXT_EXTENSION));
    assertThatThrownBy(
            () -> read(text.replace("<broker>", "<broker><bind-client-id>false</bind-client-id>")))
        .hasMessageContaining("needs <bind-client-id>");
    assertThatThrownBy(
            () ->
                read(
                    text.replace(
                        "</listeners>",
                        "<listener name='old' tokenless='authz-info'/></listeners>")))
        .hasMessageContaining("old");
  }

  @Test
  void variablesFillAnyValueAndStayText() throws Exception {
    ExtensionConfig config =
        read(
            example()
                .replace(SECRET, "${ENV:MARKUP}")
                .replace("as.example.org", "${ENV:HOST}")
                .replace(
                    "<tee>",
                    "<!-- ${ENV:UNSET} --><listeners><listener name='l${ENV:COUNT}' tokenless='authz-info'/></listeners><tee><instances>${ENV:COUNT}</instances>"));

    assertThat(config.brokerSecret()).isEqualTo(ENVIRONMENT.get("MARKUP"));
    assertThat(config.issuer()).isEqualTo("https://as.example.net:8443");
    assertThat(config.listeners()).containsOnlyKeys("l3");
    assertThat(config.tee().instances()).isEqualTo(3);
  }

  @Test
  void everyValueIsEitherReloadedOrHeldUntilARestart() throws IOException {
    String schema =
        Files.readString(
            Path.of("src/main/resources/dev/propolis/extension/internal/config/config.xsd"));

    assertThat(
            Pattern.compile("<xs:element name=\"(.*?)\"")
                .matcher(schema)
                .results()
                .map(found -> found.group(1)))
        .filteredOn(
            name -> !ConfigFile.RELOADED.contains(name) && !ConfigFile.READ_ONCE.contains(name))
        .containsExactly(
            "propolis", "authorization-server", "broker", "listeners", "listener", "tee");
  }

  @Test
  void saysWhereToStartWithoutAFile() {
    assertThatThrownBy(() -> ConfigFile.read(home))
        .hasMessageContaining("conf/examples/config.xml");
  }
}
