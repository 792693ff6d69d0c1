package dev.propolis.client.internal.transport;

import static java.util.Objects.requireNonNull;

import com.hivemq.client.mqtt.lifecycle.MqttClientDisconnectedContext;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5Connect;
import com.hivemq.client.mqtt.mqtt5.message.connect.connack.Mqtt5ConnAck;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One MQTT client, which outlives each of its network connections. It knows nothing of protection.
 */
public final class Connection {

  /** Hears of each network connection, on its thread. */
  public interface Listener {
    void onConnected(Mqtt5ConnAck connAck);

    void onDisconnected(MqttClientDisconnectedContext context);
  }

  private final Route route;
  private final Addresses addresses;
  private final Transport transport;
  private final Mqtt5AsyncClient mqtt;
  private final Exchanges exchanges;
  private volatile @Nullable Listener listener;

  public Connection(Route route) {
    this(route, ClientExchanges::new);
  }

  public Connection(Route route, Function<Mqtt5AsyncClient, Exchanges> exchangesOf) {
    this.route = route;
    addresses = new Addresses(route.network());
    transport = new Transport(route, addresses);
    mqtt =
        transport.newClient(
            builder ->
                builder
                    .addConnectedListener(context -> onConnected(Transport.connAckOf(context)))
                    .addDisconnectedListener(
                        context -> requireNonNull(listener).onDisconnected(context)));
    exchanges = exchangesOf.apply(mqtt);
  }

  public Route route() {
    return route;
  }

  public Addresses addresses() {
    return addresses;
  }

  public Transport transport() {
    return transport;
  }

  public Mqtt5AsyncClient mqtt() {
    return mqtt;
  }

  public CompletableFuture<Mqtt5ConnAck> connect(Mqtt5Connect packet, Listener heard) {
    listener = heard;
    return mqtt.connect(packet);
  }

  public Exchanges exchanges() {
    return exchanges;
  }

  private void onConnected(Mqtt5ConnAck connAck) {
    exchanges.onConnected();
    requireNonNull(listener).onConnected(connAck);
  }
}
