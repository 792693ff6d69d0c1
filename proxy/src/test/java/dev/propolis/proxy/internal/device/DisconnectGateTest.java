package dev.propolis.proxy.internal.device;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.mqtt.MqttMessage;
import java.nio.channels.ClosedChannelException;
import org.junit.jupiter.api.Test;

class DisconnectGateTest {
  @Test
  void noPacketFollowsDisconnect() {
    EmbeddedChannel channel = new EmbeddedChannel(new DisconnectGate());

    channel.writeOutbound(MqttMessage.PINGRESP, MqttMessage.DISCONNECT);

    assertThat(channel.writeAndFlush(MqttMessage.PINGRESP).cause())
        .isInstanceOf(ClosedChannelException.class);
    assertThat(channel.outboundMessages())
        .containsExactly(MqttMessage.PINGRESP, MqttMessage.DISCONNECT);
  }
}
