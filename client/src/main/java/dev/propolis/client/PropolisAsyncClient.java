package dev.propolis.client;

import dev.propolis.client.internal.server.QueryDescription;
import dev.propolis.client.internal.session.Goodbye;
import dev.propolis.client.internal.session.Session;
import dev.propolis.client.internal.session.Sessions;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.MqttMessages;
import dev.propolis.client.stream.DeployedQuery;
import dev.propolis.tls.Exporter;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The asynchronous form of {@link PropolisClient}. Its futures fail with {@link PropolisException},
 * and never complete on a network thread.
 */
public final class PropolisAsyncClient {
  static {
    Sessions.grant(client -> client.session);
  }

  private final Session session;

  PropolisAsyncClient(Session session) {
    this.session = session;
  }

  /**
   * Gets a token and connects, having found the authorization server and registered there if its
   * properties file asks for that. It tries each of the broker's addresses once, and goes on only
   * with {@link ReconnectBuilder#retryFirstConnect}. From then on the client renews its token and,
   * unless told otherwise, reconnects by itself.
   */
  public CompletableFuture<Void> connect() {
    return withoutResult(session.connect());
  }

  /**
   * Publishes, in the order of the calls. The future completes once the broker has acknowledged the
   * message, or at QoS 0 once it is written. Messages wait while the client reconnects or has no
   * live grant. One that is refused for want of a right is tried once more under a new token; those
   * on other topics can pass it meanwhile.
   */
  public CompletableFuture<Void> publish(Message message) {
    return session.publish(message);
  }

  /**
   * Subscribes. A filter that has a handler already gets this one as well, and the higher of their
   * QoS. Handlers run one at a time, in the order of arrival, and may block. A message is
   * acknowledged when they have returned. If one throws in a persistent session, the client stops,
   * and the session keeps that message and all later ones.
   */
  public CompletableFuture<Void> subscribe(
      String filter, Qos qos, Consumer<ReceivedMessage> handler) {
    try {
      return withoutResult(
          subscribe(List.of(Subscription.builder(filter).qos(qos).build()), handler));
    } catch (PropolisException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /**
   * Makes several subscriptions with one handler, as {@link #subscribe(String, Qos, Consumer)}
   * makes one. If a filter has been subscribed to before, its new options replace the old ones.
   *
   * @return the QoS that the broker has granted to each, in their order. If it refuses one, the
   *     future fails, and those that it has granted stay.
   */
  public CompletableFuture<List<Qos>> subscribe(
      List<Subscription> subscriptions, Consumer<ReceivedMessage> handler) {
    try {
      return map(
          session.subscribe(subscriptions.stream().map(MqttMessages::toMqtt).toList(), handler),
          answers -> answers.stream().map(MqttMessages::grantedQos).toList());
    } catch (IllegalArgumentException e) {
      return CompletableFuture.failedFuture(Failures.translate(e));
    }
  }

  /** Ends a subscription, with all its handlers. */
  public CompletableFuture<Void> unsubscribe(String filter) {
    return withoutResult(session.unsubscribe(filter));
  }

  /**
   * Gets a new token now, for instance after a change of policy. The future completes once the
   * broker has taken it. The client renews in time without this call.
   */
  public CompletableFuture<Void> renew() {
    return session.renew();
  }

  /**
   * Returns the current connection's value of a TLS exporter (RFC 8446 section 7.5). The broker can
   * compute it too, and it changes with each reconnect.
   *
   * @param declared one that was given to {@link PropolisClientBuilder#export}
   */
  public byte[] export(Exporter declared) {
    return session.export(declared);
  }

  /**
   * Asks the authorization server what a deployed query is, which a consumer needs to verify its
   * results. The client need not be connected. The server answers only a client that may subscribe
   * to the query's output topic.
   *
   * @param afterVersion the last version of the membership that the caller has, or 0
   */
  public CompletableFuture<DeployedQuery> describeQuery(String name, long afterVersion) {
    return QueryDescription.fetch(session.server(), name, afterVersion);
  }

  /** Disconnects for good, without the Will. Publishes that have not completed fail. */
  public CompletableFuture<Void> disconnect() {
    return session.disconnect(Goodbye.NORMAL);
  }

  /**
   * Disconnects for good, and has the broker publish the Will. In MQTT 3.1.1 that takes closing the
   * connection without a DISCONNECT.
   */
  public CompletableFuture<Void> disconnectWithWill() {
    return session.disconnect(new Goodbye(true, null));
  }

  /** Returns where the client is in its life. That can have changed by the time it returns. */
  public ClientState state() {
    return session.state();
  }

  /**
   * Whether the broker had kept the session when the client last connected, by the broker's word.
   * It is false before the first connection.
   */
  public boolean sessionPresent() {
    return session.sessionPresent();
  }

  private static CompletableFuture<Void> withoutResult(CompletableFuture<?> call) {
    return map(call, result -> null);
  }

  /** Unlike {@code thenApply}, this does not wrap the failure. */
  private static <T, R> CompletableFuture<R> map(
      CompletableFuture<T> call, Function<T, @Nullable R> mapping) {
    CompletableFuture<R> done = new CompletableFuture<>();
    var unused =
        call.whenComplete(
            (result, failure) -> {
              if (failure == null) {
                done.complete(mapping.apply(result));
              } else {
                done.completeExceptionally(failure);
              }
            });
    return done;
  }
}
