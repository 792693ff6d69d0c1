package dev.propolis.extension.internal.tokens;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.protocol.internal.wire.Base64Url;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class CnoncesTest {
  private final AtomicLong nanos = new AtomicLong(-5);
  private final Cnonces cnonces = new Cnonces(Duration.ofNanos(100), nanos::get);

  @Test
  void nonceIsFreshForItsLifetime() {
    String cnonce = cnonces.issue();
    nanos.addAndGet(99);
    assertThat(cnonces.isFresh(cnonce)).isTrue();
    nanos.incrementAndGet();
    assertThat(cnonces.isFresh(cnonce)).isFalse();
  }

  @Test
  void nonceCannotBeMadeUpOrMadeYounger() throws Exception {
    byte[] younger = Base64Url.decode(cnonces.issue(), "cnonce");
    younger[Long.BYTES - 1]++;

    assertThat(
            List.of(
                "",
                "!",
                Base64Url.encode(younger),
                new Cnonces(Duration.ofDays(1), nanos::get).issue()))
        .noneMatch(cnonces::isFresh);
  }
}
