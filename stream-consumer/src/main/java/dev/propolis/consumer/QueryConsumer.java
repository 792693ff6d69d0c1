package dev.propolis.consumer;

import dev.propolis.client.ClientState;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisException;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.internal.session.Sessions;
import dev.propolis.client.internal.support.Threads;
import dev.propolis.consumer.internal.QueryFollower;
import dev.propolis.protocol.stream.Column;
import dev.propolis.query.ResultVerifier;
import dev.propolis.query.ViolationException;
import dev.propolis.query.WindowResult;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * A subscription to a deployed query's verified results. It follows the query when that is deployed
 * anew, and ignores what other clients publish on the output topic.
 *
 * <p>Results begin at the query's next checkpoint. The two handlers run one at a time, and may
 * block. A query with no window gives a result only for a tick that has rows or faults, or whose
 * status or left-out sources have changed.
 */
public final class QueryConsumer implements AutoCloseable {
  private static final Duration CHECK_INTERVAL = Duration.ofSeconds(1);

  private final PropolisClient client;
  private final QueryFollower follower;
  private final String topic;
  private volatile boolean closed;

  private QueryConsumer(PropolisClient client, QueryFollower follower) {
    this.client = client;
    this.follower = follower;
    topic = follower.verifier().outputTopic();
  }

  /**
   * Subscribes through a connected client.
   *
   * @param onViolation hears of tampering each time, and of silence or delay once for each outage.
   *     Results go on from the next checkpoint
   * @throws PropolisException if there is no such query whose output the client may read, or a
   *     server cannot be reached
   */
  public static QueryConsumer subscribe(
      PropolisClient client,
      String query,
      Consumer<WindowResult> onResult,
      Consumer<ViolationException> onViolation) {
    return subscribe(client, query, UnaryOperator.identity(), onResult, onViolation);
  }

  /** As the other, with {@code settings} for the verifier, such as its maximum delay. */
  public static QueryConsumer subscribe(
      PropolisClient client,
      String query,
      UnaryOperator<ResultVerifier.Builder> settings,
      Consumer<WindowResult> onResult,
      Consumer<ViolationException> onViolation) {
    QueryFollower.Listener listener =
        new QueryFollower.Listener() {
          @Override
          public void onResult(WindowResult result, List<Column> columns) {
            onResult.accept(result);
          }

          @Override
          public void onViolation(ViolationException violation) {
            onViolation.accept(violation);
          }
        };
    try {
      QueryConsumer consumer =
          new QueryConsumer(
              client, new QueryFollower(Sessions.of(client.async()), query, settings, listener));
      client.subscribe(consumer.topic, Qos.AT_LEAST_ONCE, consumer::receive);
      consumer.checkSoon();
      return consumer;
    } catch (ViolationException e) {
      throw new PropolisException(
          PropolisException.Kind.SERVER_UNAVAILABLE,
          "the server's description of the query is " + e.getMessage(),
          e);
    }
  }

  /** Returns the columns of the rows. They can change when the query is deployed anew. */
  public List<Column> columns() {
    return follower.verifier().columns();
  }

  /** Ends the client's subscription to the output topic. The client stays connected. */
  @Override
  public void close() {
    closed = true;
    // It does not wait, so that it also ends while the broker is away.
    var unused = client.async().unsubscribe(topic);
  }

  private void receive(ReceivedMessage message) {
    if (!closed) {
      follower.accept(message);
    }
  }

  private void checkSoon() {
    Threads.after(CHECK_INTERVAL)
        .execute(
            () -> {
              if (!closed && client.state() != ClientState.STOPPED) {
                try {
                  follower.check();
                } finally {
                  checkSoon();
                }
              }
            });
  }
}
