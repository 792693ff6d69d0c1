package dev.propolis.tools.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KafkaSettingsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "bootstrap.servers=k:9093 | has no security.protocol",
        "security.protocol=SSL | has no bootstrap.servers",
        "bootstrap.servers=k:9093;security.protocol=SSL;acks=1 | acks must be all",
        "bootstrap.servers=k:9093;security.protocol=SSL;ssl.endpoint.identification.algorithm= | must be https",
        "bootstrap.servers=k:9093;security.protocol=SASL_SSL;sasl.oauthbearer.token.endpoint.url=http://sso/token | url must be https",
        "bootstrap.servers=k:9093;security.protocol=SASL_SSL;sasl.oauthbearer.token.endpoint.url=http://localhost:1@sso/ | url must be https",
        "bootstrap.servers=k:9093;security.protocol=SSL;enable.idempotence=false | enable.idempotence must be true"
      })
  void kafkaSettingsThatCouldLoseOrExposeRecordsAreRefused(String lines, String cause)
      throws IOException {
    Path file = Files.writeString(folder.resolve("kafka.properties"), lines.replace(';', '\n'));

    assertThatThrownBy(() -> KafkaSettings.read(file))
        .hasMessageContainingAll("kafka.properties", cause);
  }

  @ParameterizedTest
  @ValueSource(strings = {"required password=my hunter2;", "hunter2;", "required hunter2;"})
  void malformedLoginIsRefusedWithoutQuotingThePassword(String options) throws IOException {
    Path file = withLogin(options);

    assertThatThrownBy(() -> KafkaSettings.read(file))
        .hasMessageContaining("sasl.jaas.config must")
        .message()
        .doesNotContainIgnoringCase("hunter2");
  }

  @Test
  void settingsAsKafkaTakesThemAreTaken() throws Exception {
    Path file =
        Files.writeString(
            folder.resolve("kafka.properties"),
            "bootstrap.servers=k:9093\nsecurity.protocol=ssl\nenable.idempotence=TRUE\nsasl.jaas.config=");

    assertThat(KafkaSettings.read(file)).containsEntry("enable.idempotence", "true");
  }

  @Test
  void wellFormedLoginIsTaken() throws Exception {
    assertThat(KafkaSettings.read(withLogin("required username=\"u\" password=\"my hunter2\";")))
        .containsKey("sasl.jaas.config");
  }

  private Path withLogin(String options) throws IOException {
    return Files.writeString(
        folder.resolve("kafka.properties"),
        """
        bootstrap.servers=k:9093
        security.protocol=SASL_SSL
        sasl.mechanism=PLAIN
        sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule %s
        """
            .formatted(options));
  }
}
