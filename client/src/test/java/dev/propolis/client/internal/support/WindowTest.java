package dev.propolis.client.internal.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class WindowTest {
  @Test
  void largeMessageTakesThePlacesOfManyButAlwaysFitsAlone() {
    Window window = new Window(256);
    window.enter(Integer.MAX_VALUE).run();
    Runnable first = window.enter(100 << 20);

    CompletableFuture<Runnable> second =
        CompletableFuture.supplyAsync(() -> window.enter(100 << 20));
    window.enter(72).run();
    assertThat(second).failsWithin(Duration.ofMillis(100));

    first.run();
    second.join().run();
    window.awaitEmpty();
  }
}
