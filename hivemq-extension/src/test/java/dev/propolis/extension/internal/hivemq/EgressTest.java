package dev.propolis.extension.internal.hivemq;

import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.mqtt.message.disconnect.DISCONNECT;
import com.hivemq.mqtt.message.puback.PUBACK;
import io.netty.channel.ChannelFuture;
import io.netty.channel.embedded.EmbeddedChannel;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class EgressTest {
  private final Egress egress = new Egress();
  private final EmbeddedChannel channel = new EmbeddedChannel(egress);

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

  @Test
  void stepRunsOnceBeforeTheNextPacketOrElseAsATaskOfItsOwn() {
    List<String> done = new ArrayList<>();
    List<Runnable> tasks = new ArrayList<>();

    egress.beforeNextPacket(() -> done.add("first"), tasks::add);
    assertThat(done).isEmpty();
    var unused = channel.write(new PUBACK(1));
    assertThat(done).containsExactly("first");

    tasks.remove(0).run();
    egress.beforeNextPacket(() -> done.add("second"), tasks::add);
    tasks.remove(0).run();
    assertThat(done).containsExactly("first", "second");
  }
}
