package dev.propolis.client.internal.e2e;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5Subscribe;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.suback.Mqtt5SubAck;
import com.hivemq.client.mqtt.mqtt5.message.unsubscribe.unsuback.Mqtt5UnsubAck;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.transport.Exchanges;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** A subscribe call must not return before the broker has the offer, or what follows has no key. */
class OfferingTest {
  private final CompletableFuture<Void> awaitsKeys = new CompletableFuture<>();
  private final CompletableFuture<Void> offerSent = new CompletableFuture<>();
  private final CompletableFuture<Void> offerAcknowledged = new CompletableFuture<>();

  private final class Broker implements Exchanges {
    @Override
    public void onConnected() {}

    @Override
    public CompletableFuture<?> publish(Mqtt5Publish packet) {
      offerSent.complete(null);
      return offerAcknowledged;
    }

    @Override
    public CompletableFuture<Mqtt5SubAck> subscribe(Mqtt5Subscribe packet) {
      awaitsKeys.complete(null);
      return CompletableFuture.completedFuture(null);
    }

    @Override
    public CompletableFuture<Mqtt5UnsubAck> unsubscribe(String filter) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Runnable receive(Consumer<Mqtt5Publish> receiver, Consumer<Throwable> onFailed) {
      throw new UnsupportedOperationException();
    }
  }

  @Test
  void subscriptionThatSpansAReconnectWaitsForTheOfferOfTheNewConnection() throws Exception {
    Credentials credentials = new TestPeers().of("reader", "e2e/#");
    Set<TopicFilter> filters = ConcurrentHashMap.newKeySet();
    Offering offering =
        new Offering(
            new ControlChannel(new Broker(), ""),
            new SubscriberKeys(TestPeers.HOUR, null),
            () -> filters,
            Set.of(),
            spent -> null,
            new Events(event -> {}));
    offering.onConnected(false, false);
    offering.onAuthenticated(credentials);
    filters.add(TopicFilter.of("e2e/a"));
    CompletableFuture<Void> subAck = new CompletableFuture<>();
    CompletableFuture<?> subscribed = offering.refresh(subAck);
    awaitsKeys.get(1, TimeUnit.MINUTES);

    offering.onDisconnected();
    offering.onConnected(false, true);
    offering.onAuthenticated(credentials);
    subAck.complete(null);
    offerSent.get(1, TimeUnit.MINUTES);

    assertThatThrownBy(() -> subscribed.get(200, TimeUnit.MILLISECONDS))
        .isInstanceOf(TimeoutException.class);
    offerAcknowledged.complete(null);
    subscribed.get(1, TimeUnit.MINUTES);
  }
}
