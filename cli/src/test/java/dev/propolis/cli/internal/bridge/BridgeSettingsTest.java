package dev.propolis.cli.internal.bridge;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BridgeSettingsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "bootstrap.servers=k:9093 | has no security.protocol",
        "security.protocol=SSL | has no bootstrap.servers",
        "bootstrap.servers=k:9093;security.protocol=SSL;acks=1 | acks must be all",
        "bootstrap.servers=k:9093;security.protocol=SSL;enable.idempotence=false | enable.idempotence must be true"
      })
  void kafkaSettingsThatCouldLoseOrExposeRecordsAreRefused(String lines, String cause)
      throws IOException {
    Path file = Files.writeString(folder.resolve("kafka.properties"), lines.replace(';', '\n'));

    assertThatThrownBy(() -> KafkaSettings.read(file))
        .hasMessageContainingAll("kafka.properties", cause);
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
}
