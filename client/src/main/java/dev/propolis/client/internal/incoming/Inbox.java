package dev.propolis.client.internal.incoming;

import static java.util.Objects.requireNonNullElse;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import dev.propolis.client.ClientEvent;
import dev.propolis.client.PropolisException;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.Keyring;
import dev.propolis.client.internal.e2e.Mqtls;
import dev.propolis.client.internal.replay.CatchUp;
import dev.propolis.client.internal.replay.Sharing;
import dev.propolis.client.internal.replay.Subscriptions;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.MqttMessages;
import dev.propolis.client.internal.support.Threads;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A packet's way in, from the network thread to its acknowledgement. A key goes to the key
 * exchange, and a message that passes inspection to its handlers.
 */
public final class Inbox {

  private final Keyring keyring;
  private final Mqtls mqtls;
  private final InboundQueue inbound;
  private final Subscriptions subscriptions;
  private final Handlers handlers;
  private final boolean lasting;
  private final Events events;
  private final Consumer<PropolisException> stop;
  private final CatchUp catchUp = new CatchUp(System::nanoTime);
  private final Acknowledgements acknowledgements = new Acknowledgements(this::onWorkFailed);
  private final EarlyRecords early;
  private final Inspector inspector;

  /** A session is {@code lasting} if the broker keeps what we do not acknowledge. */
  public record Settings(
      Handlers handlers, boolean lasting, Duration maxMessageAge, @Nullable Path marksFile) {

    /** A day, or as long as the broker queues if that is longer. */
    public static Duration usualMaxAge(Duration sessionExpiry) {
      return Collections.max(List.of(Duration.ofDays(1), sessionExpiry));
    }
  }

  public Inbox(
      Settings settings,
      Keyring keyring,
      Mqtls mqtls,
      InboundQueue inbound,
      Subscriptions subscriptions,
      Events events,
      Consumer<PropolisException> stop) {
    this.keyring = keyring;
    this.mqtls = mqtls;
    this.inbound = inbound;
    this.subscriptions = subscriptions;
    this.events = events;
    this.stop = stop;
    handlers = settings.handlers();
    lasting = settings.lasting();
    early =
        new EarlyRecords(
            packet ->
                events.report(
                    ClientEvent.Kind.UNREADABLE, packet.getTopic().toString(), Inspector.NO_KEY),
            System::nanoTime);
    ReplayGuard replays =
        new ReplayGuard(
            settings.maxMessageAge(),
            settings.marksFile(),
            subscriptions,
            catchUp,
            events,
            acknowledgements);
    inspector = new Inspector(keyring::opener, mqtls.reading(), replays, events, acknowledgements);
  }

  public void onConnected(Credentials credentials) {
    subscriptions.onConnected(credentials.time().earliest());
    catchUp.onConnected();
  }

  public void onAuthenticated(Credentials credentials) {
    catchUp.onAnswered(credentials.time().earliest());
  }

  /** See {@link Acknowledgements#close}. */
  public CompletableFuture<Void> close() {
    return acknowledgements.close().whenComplete((done, failure) -> early.giveUpAll());
  }

  /** Takes a packet on the network thread, and gives it its turn on the handlers'. */
  public void onArrival(Mqtt5Publish packet) {
    mqtls.onArrival(packet);
    if (mqtls.isDoneOnArrival(packet)) {
      packet.acknowledge();
      return;
    }
    catchUp.onArrived(wasQueued(packet));
    if (!inbound.add(packet, () -> onTurn(packet))) {
      acknowledge(packet);
    }
  }

  private void onTurn(Mqtt5Publish packet) {
    try {
      // Without a live grant the packet stays unacknowledged, and so stays with the broker.
      keyring
          .awaitLive()
          .ifPresent(
              credentials ->
                  acknowledgements.handle(
                      MqttMessages.sizeOf(packet),
                      () -> take(packet, credentials),
                      () -> acknowledge(packet)));
    } catch (RuntimeException | Error e) {
      // A client that takes no more packets must not look alive.
      stop.accept(Failures.translate(e));
    }
  }

  private void take(Mqtt5Publish packet, Credentials credentials) {
    if (wasQueued(packet)) {
      early.whileHandlingQueued(() -> dispatch(packet, credentials));
    } else {
      dispatch(packet, credentials);
    }
  }

  private void dispatch(Mqtt5Publish packet, Credentials credentials) {
    if (!mqtls.consume(packet, credentials)) {
      deliver(packet, credentials);
      return;
    }
    early
        .take(
            each -> mqtls.reading().hasKeyFor(each.getTopic().toString(), each.getPayloadAsBytes()))
        .forEach(each -> deliver(each, credentials));
  }

  private void deliver(Mqtt5Publish packet, Credentials credentials) {
    String topic = packet.getTopic().toString();
    Sharing sharing = subscriptions.sharingOf(topic);
    inspector
        .inspect(packet, credentials, sharing, () -> keep(packet, sharing, credentials))
        // Firmware often acts on whatever arrives, so a broker must not get to choose the topic.
        .filter(message -> lasting || subscriptions.mayMatch(topic))
        .ifPresent(message -> handlers.of(topic).forEach(handler -> run(handler, message)));
  }

  /** Keeps a record whose key is missing from being lost, if that can be done. */
  private boolean keep(Mqtt5Publish packet, Sharing sharing, Credentials credentials) {
    boolean mayBeShared = lasting || sharing != Sharing.NONE;
    return (mayBeShared
            && inbound.readWhile(() -> mqtls.handBack(packet.getPayloadAsBytes(), credentials)))
        || (lasting && !wasQueued(packet) && early.hold(packet));
  }

  private void run(Consumer<ReceivedMessage> handler, ReceivedMessage message) {
    try {
      handler.accept(message);
    } catch (Throwable e) {
      // A parser's exception often quotes the payload, so only its type and place are passed on.
      StackTraceElement[] stack = e.getStackTrace();
      events.aboutMessage(
          ClientEvent.Kind.HANDLER_FAILED,
          message.topic(),
          e.getClass().getName() + (stack.length == 0 ? "" : " at " + stack[0]));
      // The broker keeps no other message, so stopping would only lose the later ones too.
      if (lasting && message.message().qos() != Qos.AT_MOST_ONCE) {
        acknowledgements.waitFor(CompletableFuture.failedFuture(e));
      }
    }
  }

  private void acknowledge(Mqtt5Publish packet) {
    packet.acknowledge();
    catchUp.onAcknowledged(wasQueued(packet));
  }

  /** The application's exception may quote a payload, so only its type is passed on. */
  private void onWorkFailed(Throwable failure) {
    String type = requireNonNullElse(failure.getCause(), failure).getClass().getName();
    Threads.POOL.execute(
        () ->
            stop.accept(
                Failures.notConnected(
                    "a message stays unacknowledged, since its handling failed with " + type)));
  }

  /** A broker sends QoS 0 past the session's queue. */
  private static boolean wasQueued(Mqtt5Publish packet) {
    return packet.getQos() != MqttQos.AT_MOST_ONCE;
  }
}
