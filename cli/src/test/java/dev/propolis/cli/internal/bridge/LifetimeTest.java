package dev.propolis.cli.internal.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.propolis.client.ReceivedMessage;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class LifetimeTest {
  @Test
  void aMessageWhoseHandlerFailsIsNotAcknowledged() {
    List<CompletableFuture<?>> awaited = new ArrayList<>();
    ReceivedMessage message =
        (ReceivedMessage)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {ReceivedMessage.class},
                (proxy, acknowledgeAfter, arguments) ->
                    awaited.add((CompletableFuture<?>) arguments[0]));

    assertThatIllegalStateException()
        .isThrownBy(
            () ->
                Lifetime.keepingOnFailure(
                        received -> {
                          throw new IllegalStateException();
                        })
                    .accept(message));

    assertThat(awaited).singleElement().matches(CompletableFuture::isCompletedExceptionally);
  }
}
