package dev.propolis.proxy.internal.device;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.proxy.internal.memory.HeapBudget;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReadGateTest {

  private static final int LARGE = 1 << 20;

  private final EmbeddedChannel channel = new EmbeddedChannel();
  private final AtomicLong nanos = new AtomicLong();
  private final HeapBudget budget = new HeapBudget(16L * LARGE, nanos::get);
  private final ReadGate gate = new ReadGate(channel, budget);

  @BeforeEach
  void install() {
    channel.pipeline().addLast(gate);
  }

  @Test
  void deviceThatSendsAheadOfItsLoginWaitsForIt() {
    gate.onConnect();

    channel.writeInbound(Unpooled.wrappedBuffer(new byte[ReadGate.MAX_BYTES_BEFORE_LOGIN + 1]));
    assertThat(channel.isOpen()).isTrue();
    assertThat(channel.config().isAutoRead()).isFalse();
    gate.onLoggedIn(() -> {});

    assertThat(channel.config().isAutoRead()).isTrue();
  }

  @Test
  void floodOfEmptyPacketsPausesReadingUntilTheyHaveGone() {
    gate.onLoggedIn(() -> {});

    List<Runnable> waiting = Stream.generate(() -> gate.hold(0)).limit(256).toList();
    assertThat(channel.config().isAutoRead()).isFalse();
    waiting.forEach(Runnable::run);

    assertThat(channel.config().isAutoRead()).isTrue();
  }

  @Test
  void packetsOfOneFrameAreLimitedAndThoseOfAStrangerMore() {
    Stream.generate(() -> gate.hold(0)).limit(2_500).forEach(waiting -> {});
    assertThat(gate.isOverrun()).isTrue();
    gate.onLoggedIn(() -> {});
    assertThat(gate.isOverrun()).isFalse();
    Stream.generate(() -> gate.hold(0)).limit(17_500).forEach(waiting -> {});
    assertThat(gate.isOverrun()).isTrue();
  }

  @Test
  void largePacketWaitsUntilAnotherDevicesHasLeft() {
    gate.onLoggedIn(() -> {});
    gate.onFramed(LARGE);
    EmbeddedChannel other = deviceWithALargeFrame();
    assertThat(channel.config().isAutoRead()).isTrue();
    assertThat(other.config().isAutoRead()).isFalse();

    Runnable sent = gate.hold(LARGE);
    gate.onFramed(0);
    other.runPendingTasks();
    assertThat(other.config().isAutoRead()).isFalse();

    sent.run();
    other.runPendingTasks();
    assertThat(other.config().isAutoRead()).isTrue();
  }

  @Test
  void deviceThatStallsInALargePacketIsClosedOnceAnotherWaits() {
    gate.onLoggedIn(() -> {});
    gate.onFramed(LARGE);
    nanos.addAndGet(HeapBudget.PATIENCE.toNanos() + 1);
    channel.runPendingTasks();
    assertThat(channel.isOpen()).isTrue();

    EmbeddedChannel other = deviceWithALargeFrame();
    other.runPendingTasks();
    assertThat(channel.isOpen()).isFalse();

    gate.onEnded();
    other.runPendingTasks();
    assertThat(other.config().isAutoRead()).isTrue();
  }

  @Test
  void deviceThatLingersInALargePacketCountsUntilItsConnectionHasClosed() {
    gate.onLoggedIn(() -> {});
    gate.onFramed(2 * LARGE);

    gate.discard();
    gate.onEnded();
    assertThat(budget.isSpent()).isTrue();

    var unused = channel.close();
    assertThat(budget.isSpent()).isFalse();
  }

  @Test
  void nothingThatALingeringDeviceSendsIsPassedOn() {
    gate.onLoggedIn(() -> {});
    gate.discard();

    assertThat(channel.writeInbound(Unpooled.wrappedBuffer(new byte[LARGE]))).isFalse();
    assertThat(channel.config().isAutoRead()).isTrue();
  }

  @Test
  void deliveriesTakeRoomFromDevicesButNeitherDirectionStopsTheOther() {
    HeapBudget.Share delivery = budget.fromBroker(() -> {}, () -> {});
    gate.onLoggedIn(() -> {});
    gate.onFramed(LARGE / 4);
    delivery.onPartial(2 * LARGE);
    gate.onFramed(LARGE / 2);
    assertThat(delivery.isWaiting()).isFalse();
    assertThat(channel.config().isAutoRead()).isTrue();

    HeapBudget.Share second = budget.fromDevice(() -> {}, () -> {});
    second.onPartial(LARGE / 4);
    assertThat(second.isWaiting()).isTrue();
    delivery.close();
    assertThat(second.isWaiting()).isFalse();
  }

  @Test
  void smallPacketsOfOtherDevicesMakeThisOnePauseEarly() {
    for (int i = 0; i < 8; i++) {
      ReadGate other = new ReadGate(new EmbeddedChannel(), budget);
      other.onLoggedIn(() -> {});
      Stream.generate(() -> other.hold(1024)).limit(100).forEach(waiting -> {});
    }
    gate.onLoggedIn(() -> {});

    List<Runnable> waiting = Stream.generate(() -> gate.hold(0)).limit(16).toList();
    assertThat(channel.config().isAutoRead()).isFalse();
    waiting.forEach(Runnable::run);
    assertThat(channel.config().isAutoRead()).isTrue();
  }

  private EmbeddedChannel deviceWithALargeFrame() {
    EmbeddedChannel device = new EmbeddedChannel();
    ReadGate its = new ReadGate(device, budget);
    device.pipeline().addLast(its);
    its.onLoggedIn(() -> {});
    device.writeInbound(Unpooled.wrappedBuffer(new byte[LARGE]));
    return device;
  }
}
