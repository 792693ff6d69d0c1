package dev.propolis.client.internal.transport;

import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5PublishResult;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5Subscribe;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.suback.Mqtt5SubAck;
import com.hivemq.client.mqtt.mqtt5.message.unsubscribe.unsuback.Mqtt5UnsubAck;
import dev.propolis.client.internal.support.SerialExecutor;
import io.reactivex.Flowable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Leaves the exchanges to the MQTT client, which carries them over reconnects. */
final class ClientExchanges implements Exchanges {
  private final Mqtt5AsyncClient mqtt;

  /** An answer lets the next message be sealed, which is no work for the network thread. */
  private final Executor answers = new SerialExecutor();

  ClientExchanges(Mqtt5AsyncClient mqtt) {
    this.mqtt = mqtt;
  }

  @Override
  public void onConnected() {}

  @Override
  public CompletableFuture<?> publish(Mqtt5Publish packet) {
    CompletableFuture<Mqtt5PublishResult> answer = new CompletableFuture<>();
    var unused =
        Transport.publish(mqtt, packet)
            .subscribe(
                result -> answers.execute(() -> answer.complete(result)),
                failure -> answers.execute(() -> answer.completeExceptionally(failure)));
    return answer;
  }

  @Override
  public CompletableFuture<Mqtt5SubAck> subscribe(Mqtt5Subscribe packet) {
    return mqtt.subscribe(packet);
  }

  @Override
  public CompletableFuture<Mqtt5UnsubAck> unsubscribe(String filter) {
    return mqtt.unsubscribeWith().topicFilter(filter).send();
  }

  @Override
  public Runnable receive(Consumer<Mqtt5Publish> receiver, Consumer<Throwable> onReceiverFailed) {
    // The MQTT client fails its flow only when the session ends for good, which the listener hears.
    return Transport.publishes(mqtt)
            .onErrorResumeNext(Flowable.empty())
            .subscribe(receiver::accept, onReceiverFailed::accept)
        ::dispose;
  }
}
