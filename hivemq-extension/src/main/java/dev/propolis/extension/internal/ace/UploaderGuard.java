package dev.propolis.extension.internal.ace;

import dev.propolis.extension.internal.broker.Connection;
import dev.propolis.extension.internal.broker.Message;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.protocol.internal.ace.RefusalReason;
import java.time.Duration;
import java.util.concurrent.Future;

/** Lets a client without credentials upload tokens for a short while, and do nothing else. */
final class UploaderGuard extends Guard {
  private static final Duration STAY = Duration.ofSeconds(30);
  private static final Refusal ONLY_UPLOADS =
      Refusal.notAuthorized(
          RefusalReason.NO_TOKEN,
          "without a token, a client may only publish to "
              + Uploads.TOPIC
              + ", for "
              + STAY.toSeconds()
              + " s");

  private final Uploads uploads = new Uploads(this, token -> {});
  private final Future<?> deadline;

  UploaderGuard(Connection connection, ResourceServer resourceServer) {
    super(connection, resourceServer);
    deadline = connection.schedule(() -> disconnect(null, ONLY_UPLOADS), STAY);
  }

  @Override
  void publish(Message.Inbound publish) throws RefusedException {
    if (!publish.topic().equals(Uploads.TOPIC)) {
      throw new RefusedException(ONLY_UPLOADS);
    }
    uploads.take(publish);
  }

  @Override
  void checkSubscription(Requested subscription) throws RefusedException {
    throw new RefusedException(ONLY_UPLOADS);
  }

  @Override
  public void onDelivery(Message.Delivery delivery) {
    skip(delivery, ONLY_UPLOADS);
  }

  @Override
  boolean isConcerned(Connections.Change change) {
    return false;
  }

  @Override
  void review() {}

  @Override
  public void onLeaving(Runnable proceed) {
    uploads.afterAll(proceed);
  }

  @Override
  public void onClosed() {
    super.onClosed();
    deadline.cancel(false);
    // Until CONNACK the broker goes by the expiry that the client sent, so a DISCONNECT right
    // behind CONNECT could set any.
    connection.discardSession();
  }
}
