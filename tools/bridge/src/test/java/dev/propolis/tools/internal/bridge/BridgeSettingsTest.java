package dev.propolis.tools.internal.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.client.PropolisException;
import dev.propolis.tools.internal.common.CommandException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BridgeSettingsTest {

  @ParameterizedTest
  @CsvSource({
    "mqtt://gateway.example.org, only for localhost",
    "mqtt://localhost.example.org, only for localhost",
    "mqtts://bridge:hunter2@gateway.example.org, --local must be",
    "tcp://localhost, --local must be",
    "localhost:1883, --local must be"
  })
  void plaintextLeavesTheHostOnlyInTls(String url, String cause) {
    LocalBroker broker = new LocalBroker(url, null, null, null);

    assertThatThrownBy(() -> broker.newClient("bridge", new Lifetime()))
        .hasMessageContaining(cause)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void filtersThatWouldLoopAreRefused() {
    assertThatThrownBy(() -> new SealBridge(List.of("ward/#"), List.of("+/bed1/set"), false))
        .hasMessageContaining("would go round");
  }

  @Test
  void filtersThatWouldDoubleAMessageAreRefused() {
    assertThatThrownBy(
            () -> new SealBridge(List.of("ward/+/rate", "ward/bed1/#"), List.of(), false))
        .hasMessageContaining("could be sent twice");
  }

  @ParameterizedTest
  @CsvSource({
    "135, out_of_scope, true",
    "135, over_limit, true",
    "137, busy, false",
    "131, stale_key, false",
    "151, , false"
  })
  void dropRefusedDropsOnlyForAMissingRight(int code, String reason, boolean dropped)
      throws CommandException {
    PropolisException refusal =
        new PropolisException(PropolisException.Kind.REFUSED, "refused", code, reason);

    assertThat(new SealBridge(List.of("a"), List.of(), false).isDropped("a", refusal)).isFalse();
    assertThat(new SealBridge(List.of("a"), List.of(), true).isDropped("a", refusal))
        .isEqualTo(dropped);
  }
}
