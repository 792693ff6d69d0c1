package dev.propolis.proxy.internal.broker;

import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class DeliveryTest {
  @Test
  void messageThatAwaitsItsAcknowledgementKeepsNoPayload() {
    List<Integer> codes = new ArrayList<>();
    Delivery delivery =
        new Delivery(
            Mqtt5Publish.builder()
                .topic("a")
                .qos(MqttQos.EXACTLY_ONCE)
                .payload(new byte[1024])
                .build(),
            new Delivery.Header(1, false, List.of()),
            codes::add,
            () -> {});

    delivery.forgetContent();
    delivery.acknowledge();

    assertThat(delivery.getPayload()).isEmpty();
    assertThat(delivery.getQos()).isEqualTo(MqttQos.EXACTLY_ONCE);
    assertThat(codes).containsExactly(0);
  }
}
