package dev.propolis.cli.internal.bridge;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class KafkaCommandTest {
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
