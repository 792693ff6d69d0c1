package dev.propolis.tools.internal.stack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ReservedPortsTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  @Test
  void portsOfAStackGoToNobodyWhoAsksForAny() throws Exception {
    StackSettings settings = StackSettings.choose(Tee.SIMULATOR);

    // Linux draws from about 7,000 ports.
    Set<Integer> given = new HashSet<>();
    for (int i = 0; i < 20_000; i++) {
      try (ServerSocket other = new ServerSocket(0, 1, LOOPBACK)) {
        given.add(other.getLocalPort());
      }
    }

    assertThat(given)
        .doesNotContain(settings.serverPort(), settings.brokerPort(), settings.stockPort());
  }

  @Test
  void serverThatNamesAReservedPortHasItAndASecondStackIsTold() throws Exception {
    StackSettings settings = StackSettings.choose(Tee.SIMULATOR);
    settings.reservePorts();

    try (ServerSocket broker = new ServerSocket(settings.brokerPort(), 1, LOOPBACK)) {
      assertThatThrownBy(settings::reservePorts)
          .hasMessage("this stack's port " + broker.getLocalPort() + " is in use");
    }
  }
}
