package dev.propolis.extension.internal.hivemq;

import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.mqtt.message.disconnect.DISCONNECT;
import com.hivemq.mqtt.message.puback.PUBACK;
import io.netty.channel.ChannelFuture;
import io.netty.channel.embedded.EmbeddedChannel;
import java.nio.channels.ClosedChannelException;
import org.junit.jupiter.api.Test;

class EgressTest {
  private final EmbeddedChannel channel = new EmbeddedChannel(new Egress());

  @Test
  void noAnswerFollowsDisconnect() {
    PUBACK before = new PUBACK(1);
    DISCONNECT disconnect = new DISCONNECT();

    var unused = channel.write(before);
    unused = channel.write(disconnect);
    ChannelFuture after = channel.writeAndFlush(new PUBACK(2));
    channel.runPendingTasks();

    assertThat(after.cause()).isInstanceOf(ClosedChannelException.class);
    assertThat(channel.outboundMessages()).containsExactly(before, disconnect);
  }
}
