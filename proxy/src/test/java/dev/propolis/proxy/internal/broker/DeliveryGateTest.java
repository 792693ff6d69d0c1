package dev.propolis.proxy.internal.broker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.proxy.internal.memory.HeapBudget;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DeliveryGateTest {

  private static final int ROOM = 1 << 20;

  private final AtomicLong nanos = new AtomicLong();
  private final HeapBudget budget = new HeapBudget(16L * ROOM, nanos::get);

  private final class Connection {
    final EmbeddedChannel channel = new EmbeddedChannel();
    final DeliveryGate gate = new DeliveryGate(channel, budget, () -> {});

    Connection(int bytes) {
      channel.pipeline().addLast(gate);
      channel.writeInbound(Unpooled.wrappedBuffer(new byte[bytes]));
    }

    Runnable endPacket() {
      AtomicReference<Runnable> free = new AtomicReference<>();
      channel
          .pipeline()
          .addLast(
              new ChannelInboundHandlerAdapter() {
                @Override
                public void channelRead(ChannelHandlerContext context, Object bytes) {
                  free.set(gate.onPacket());
                }
              });
      channel.writeInbound(Unpooled.wrappedBuffer(new byte[1]));
      return free.get();
    }

    boolean reads() {
      channel.runPendingTasks();
      channel.config().setAutoRead(true);
      return channel.config().isAutoRead();
    }
  }

  @Test
  void largePacketsWaitForRoomWhileTheOldestAndSmallOnesGoOn() {
    Connection first = new Connection(2 * ROOM);
    Connection second = new Connection(2 * ROOM);
    Connection third = new Connection(HeapBudget.SMALL + 1);
    Connection small = new Connection(HeapBudget.SMALL);
    assertThat(Stream.of(first, second, third, small).map(Connection::reads))
        .containsExactly(true, false, false, true);

    first.gate.onPacket().run();
    Runnable sent = first.endPacket();
    assertThat(second.reads()).as("while the first still takes memory").isFalse();
    sent.run();
    assertThat(Stream.of(second, third).map(Connection::reads)).containsExactly(true, false);
    second.channel.close().syncUninterruptibly();

    assertThat(third.reads()).isTrue();
  }

  @Test
  void deviceThatDoesNotTakeItsMessageIsClosedOnceItHasKeptOthersWaiting() {
    Connection stuck = new Connection(2 * ROOM);
    nanos.addAndGet(HeapBudget.PATIENCE.toNanos() + 1);
    assertThat(stuck.channel.isOpen()).isTrue();

    Connection next = new Connection(ROOM);
    next.channel.runPendingTasks();

    assertThat(stuck.channel.isOpen()).isFalse();
    assertThat(next.reads()).isTrue();
  }

  @Test
  void connectionWhoseSmallPacketsPileUpIsClosedOnceAllTogetherEndangerTheHeap() {
    Connection modest = new Connection(1);
    Runnable sent = modest.endPacket();
    Connection piling = new Connection(1);
    piling.endPacket();
    int packets = 0;
    for (; piling.channel.isOpen() && packets < 1000; packets++) {
      piling.channel.writeInbound(Unpooled.wrappedBuffer(new byte[HeapBudget.SMALL / 2]));
    }

    assertThat(packets * HeapBudget.SMALL / 2).isBetween(3 * ROOM, 4 * ROOM);
    assertThat(modest.channel.isOpen()).isTrue();
    sent.run();
    assertThat(budget.isSpent()).isFalse();
  }
}
