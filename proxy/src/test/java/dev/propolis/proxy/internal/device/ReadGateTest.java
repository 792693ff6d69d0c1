package dev.propolis.proxy.internal.device;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReadGateTest {

  private final EmbeddedChannel channel = new EmbeddedChannel();
  private final ReadGate gate = new ReadGate(channel);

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
}
