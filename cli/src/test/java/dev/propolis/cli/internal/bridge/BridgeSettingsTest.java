package dev.propolis.cli.internal.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.client.PropolisException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class BridgeSettingsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "bootstrap.servers=k:9093 | has no security.protocol",
        "security.protocol=SSL | has no bootstrap.servers",
        "bootstrap.servers=k:9093;security.protocol=SSL;acks=1 | acks must be all",
        "bootstrap.servers=k:9093;security.protocol=SSL;ssl.endpoint.identification.algorithm= | must be https",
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

  @ParameterizedTest
  @CsvSource({
    "mqtt://gateway.example.org, only for localhost",
    "mqtt://localhost.example.org, only for localhost",
    "mqtts://bridge:hunter2@gateway.example.org, --local must be",
    "tcp://localhost, --local must be",
    "localhost:1883, --local must be"
  })
  void plaintextLeavesTheHostOnlyInTls(String url, String cause) {
    LocalBroker broker = new LocalBroker();
    broker.url = url;

    assertThatThrownBy(() -> broker.newClient("bridge", new Lifetime()))
        .hasMessageContaining(cause)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void filtersThatWouldLoopAreRefused() {
    SealCommand command = new SealCommand();
    command.out = List.of("ward/#");
    command.in = List.of("+/bed1/set");

    assertThatThrownBy(command::call).hasMessageContaining("would go round");
  }

  @Test
  void filtersThatWouldDoubleAMessageAreRefused() {
    SealCommand command = new SealCommand();
    command.out = List.of("ward/+/rate", "ward/bed1/#");

    assertThatThrownBy(command::call).hasMessageContaining("could be sent twice");
  }

  @ParameterizedTest
  @CsvSource({
    "135, out_of_scope, true",
    "135, over_limit, true",
    "137, busy, false",
    "131, stale_key, false",
    "151, , false"
  })
  void dropRefusedDropsOnlyForAMissingRight(int code, String reason, boolean dropped) {
    PropolisException refusal =
        new PropolisException(PropolisException.Kind.REFUSED, "refused", code, reason);
    SealCommand command = new SealCommand();
    assertThat(command.isDropped("a", refusal)).isFalse();

    command.dropRefused = true;
    assertThat(command.isDropped("a", refusal)).isEqualTo(dropped);
  }

  @ParameterizedTest
  @CsvSource({
    "--config a/east.properties -t a --config b/east.properties -t a, two --config files are named",
    "--config east --query q, needs --state",
    "--state s --config east --query q --query q, the same --query twice",
    "--state s --config east --query ../q, a name must be"
  })
  void edgesThatWouldMixTheirRecordsOrStateAreRefused(String options, String cause) {
    KafkaCommand command = new KafkaCommand();
    new CommandLine(command).parseArgs(("--kafka missing " + options).split(" ", -1));

    assertThatThrownBy(command::call).hasMessageContaining(cause);
  }
}
