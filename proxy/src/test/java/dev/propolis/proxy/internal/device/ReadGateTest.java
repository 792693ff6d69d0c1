package dev.propolis.proxy.internal.device;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReadGateTest {

  private static final int LARGE = 1 << 20;

  private final EmbeddedChannel channel = new EmbeddedChannel();
  private final LargeTurns oneTurn = new LargeTurns(0, LARGE);
  private final ReadGate gate = new ReadGate(channel, oneTurn);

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
  void deviceThatStallsInItsTurnIsClosedOnceAnotherWaits() {
    gate.onLoggedIn(() -> {});
    gate.onFramed(LARGE);
    channel.advanceTimeBy(ReadGate.TURN_SECONDS, TimeUnit.SECONDS);
    channel.runPendingTasks();
    assertThat(channel.isOpen()).isTrue();

    EmbeddedChannel other = deviceWithALargeFrame();
    channel.advanceTimeBy(1, TimeUnit.SECONDS);
    channel.runPendingTasks();
    assertThat(channel.isOpen()).isFalse();

    gate.onEnded();
    other.runPendingTasks();
    assertThat(other.config().isAutoRead()).isTrue();
  }

  private EmbeddedChannel deviceWithALargeFrame() {
    EmbeddedChannel device = new EmbeddedChannel();
    ReadGate its = new ReadGate(device, oneTurn);
    device.pipeline().addLast(its);
    its.onLoggedIn(() -> {});
    device.writeInbound(Unpooled.wrappedBuffer(new byte[LARGE]));
    return device;
  }
}
