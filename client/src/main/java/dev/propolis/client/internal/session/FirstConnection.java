package dev.propolis.client.internal.session;

import com.hivemq.client.mqtt.mqtt5.message.connect.connack.Mqtt5ConnAck;
import dev.propolis.client.ClientEvent;
import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.Renewal;
import dev.propolis.client.internal.support.Backoff;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.Threads;
import dev.propolis.client.internal.transport.Addresses;
import dev.propolis.protocol.internal.ace.RefusalReason;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** Gets a session its first token and connection, over as many attempts as its settings allow. */
final class FirstConnection {
  // The first token has no cnonce, and any token can be overtaken by a change of policy.
  private static final Set<RefusalReason> WORTH_A_SECOND_TOKEN =
      Set.of(RefusalReason.CNONCE_STALE, RefusalReason.POLICY_CHANGED);

  private final ReconnectSettings settings;
  private final Renewal renewal;
  private final Addresses addresses;
  private final Function<Credentials, Mqtt5ConnAck> connect;
  private final BooleanSupplier stopped;
  private final Events events;

  /** {@code connect} blocks for one attempt at the current address. */
  FirstConnection(
      ReconnectSettings settings,
      Renewal renewal,
      Addresses addresses,
      Function<Credentials, Mqtt5ConnAck> connect,
      BooleanSupplier stopped,
      Events events) {
    this.settings = settings;
    this.renewal = renewal;
    this.addresses = addresses;
    this.connect = connect;
    this.stopped = stopped;
    this.events = events;
  }

  CompletableFuture<Mqtt5ConnAck> open() {
    CompletableFuture<Mqtt5ConnAck> opened = new CompletableFuture<>();
    Threads.POOL.execute(() -> attempt(opened, new Backoff(settings.delays())));
    return opened;
  }

  private void attempt(CompletableFuture<Mqtt5ConnAck> opened, Backoff backoff) {
    try {
      opened.complete(withUpToTwoTokens());
    } catch (RuntimeException | Error e) {
      PropolisException cause = Failures.translate(e);
      if (e instanceof RuntimeException
          && settings.atStart()
          && mayPass(cause)
          && !stopped.getAsBoolean()) {
        events.report(ClientEvent.Kind.CONNECTION_LOST, cause);
        Threads.after(backoff.next()).execute(() -> attempt(opened, backoff));
      } else {
        opened.completeExceptionally(cause);
      }
    }
  }

  private Mqtt5ConnAck withUpToTwoTokens() {
    try {
      return withNewToken();
    } catch (PropolisException e) {
      if (!Failures.isFor(e, WORTH_A_SECOND_TOKEN)) {
        throw e;
      }
      return withNewToken();
    }
  }

  private Mqtt5ConnAck withNewToken() {
    if (stopped.getAsBoolean()) {
      throw Failures.notConnected("the client has stopped");
    }
    Credentials credentials = renewal.fetchFirst();
    return addresses.tryEach(() -> connect.apply(credentials));
  }

  /** A refusal or a wrong setting needs a person, who would not hear of it if we went on. */
  private static boolean mayPass(PropolisException cause) {
    return Failures.isBrokerAway(cause)
        || cause.kind() == PropolisException.Kind.SERVER_UNAVAILABLE;
  }
}
