package dev.propolis.client.internal.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.server.ScopeText;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PropertiesFileTest {
  private static final String SECRET = "Zm9vYmFyLXNlY3JldC12YWx1ZQ";
  private static final String GOOD =
      "client.id=bed1\nclient.secret="
          + SECRET
          + "\nas.url=https://127.0.0.1:1\nbroker.host=127.0.0.1\nbroker.port=2\n";

  @TempDir Path dir;

  private PropolisClient build(byte[] content) throws IOException {
    return PropolisClient.builder(Files.write(dir.resolve("bed1.properties"), content)).build();
  }

  @Test
  void readsFilesAsEditorsSaveThem() throws Exception {
    for (byte[] content :
        List.of(
            ("\uFEFF" + GOOD.replace("\n", " \r\n").replace("=", " = ")).getBytes(UTF_8),
            GOOD.getBytes(StandardCharsets.UTF_16),
            ("\uFEFF" + GOOD).getBytes(StandardCharsets.UTF_16LE))) {
      try (PropolisClient client = build(content)) {
        assertThatThrownBy(() -> client.publish("a", new byte[0]))
            .hasMessage("the client is not connected");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"[[\"a/#\", [\"pub\", \"sub\"]]]", " W1siYS8jIixbInB1YiIsInN1YiJdXV0"})
  void takesTheProfilesScopeAsJsonOrEncoded(String scope) throws Exception {
    assertThat(ScopeText.normalize(scope)).isEqualTo("W1siYS8jIixbInB1YiIsInN1YiJdXV0");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "https | http | must look like https://",
        "port=2 | port=x | broker.port is not a number",
        "port=2 | port=\"2\" | broker.port is in quotes",
        "port=2 | port=70000 | a port from 1 to 65535",
        "client.id=bed1 | '' | client.id is missing",
        "bed1 | bed/1 | name is not valid",
        "client.secret= | '' | neither KEY=VALUE",
        "client.secret | 'ca.file=certs\\\nclient.secret' | ca.file runs on into another setting",
        "client.secret | client.uri=xclient.secret | client.uri runs on into another setting",
        "client.id | 'ca.password=\nchangeit\nclient.id' | neither KEY=VALUE",
        "broker.port | broker.prot | unknown setting broker.prot",
        "broker.host | broker.port | broker.port is given twice",
        "client.id | 'format.version=2\nclient.id' | a later release",
        "client.id | 'tee.accept-development=yes\nclient.id' | must be one of [true, false]",
        "client.id | 'transport=tcp\nclient.id' | transport must be tls: without TLS",
        "client.id | 'as.host=as.example\nclient.id' | as.url and as.host are both given",
        "client.id | 'as.port=2\nclient.id' | as.url is not on as.port",
        "as.url=https://127.0.0.1:1 | '' | to discover it takes as.ca.file or ca.file",
        "client.id | 'scope=read_a\nclient.id' | each word must be publish_FILTER",
        "client.id | 'client.auth=private_key_jwt\nclient.id' | client.key is missing",
        "client.id | 'enrolment.code=two words\nclient.id' | enrolment.code has a character",
        "client.id | 'mqtt.version=3.1.1\nproof.method=challenge\nclient.id' | neither a challenge",
        "client.id | 'proof.method=raw-public-key\nproof.key=hs256\nclient.id' | needs the proof key ED25519",
        "client.id | 'ca.file=none.pem\nclient.id' | none.pem is missing",
        "client.id | 'ca.file=bed1.properties\nclient.id' | holds no PEM certificate"
      })
  void namesTheFaultAndNotTheSecret(String good, String bad, String message) {
    assertThatThrownBy(() -> build(GOOD.replace(good, bad).getBytes(UTF_8)))
        .isInstanceOf(PropolisException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining(SECRET);
  }
}
