package dev.propolis.proxy.internal.login;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FailedLoginsTest {

  private final AtomicLong nanos = new AtomicLong();
  private final FailedLogins failures = new FailedLogins(nanos::get);

  private static InetAddress at(String literal) {
    return NetUtil.createInetAddressFromIpAddressString(literal);
  }

  @Test
  void oneDeviceWithAWrongPasswordHoldsUpNoOther() {
    IntStream.range(0, 5).forEach(i -> failures.add(at("192.0.2.1"), "pump"));

    assertThat(failures.areTooMany(at("192.0.2.1"), "pump")).isTrue();
    assertThat(failures.areTooMany(at("192.0.2.1"), "bed")).isFalse();
    assertThat(failures.areTooMany(at("192.0.2.2"), "pump")).isFalse();
    nanos.addAndGet(Duration.ofSeconds(10).toNanos());
    assertThat(failures.areTooMany(at("192.0.2.1"), "pump")).isFalse();
  }

  @Test
  void neitherNewNamesNorNewAddressesOfOneNetworkGiveMoreGuesses() {
    IntStream.range(0, 100).forEach(i -> failures.add(at("2001:db8::" + i), "name" + i));

    assertThat(failures.areTooMany(at("2001:db8::abc"), "another")).isTrue();
    assertThat(failures.areTooMany(at("2001:db8:0:1::1"), "another")).isFalse();
  }
}
