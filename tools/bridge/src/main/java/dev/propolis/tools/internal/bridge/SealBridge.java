package dev.propolis.tools.internal.bridge;

import static java.util.Objects.requireNonNullElse;

import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5RetainHandling;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisException;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.internal.session.Sessions;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.MqttMessages;
import dev.propolis.client.internal.support.Window;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.admin.Administrator;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

/** Seals what stock devices publish to a local broker, and opens what is for them. */
public final class SealBridge {
  private static final int MAX_ON_THEIR_WAY = 256;

  /** A broker also refuses when its relay is busy or has lost a key, which passes. */
  private static final Set<RefusalReason> MISSING_RIGHT =
      Set.of(RefusalReason.OUT_OF_SCOPE, RefusalReason.OVER_LIMIT);

  private final List<String> out;
  private final List<String> in;
  private final boolean dropRefused;
  private final Lifetime lifetime = new Lifetime();
  private final Window window = new Window(MAX_ON_THEIR_WAY);
  private final CompletableFuture<Void> localConnection = new CompletableFuture<>();
  private final List<TopicFilter> outFilters;
  private final List<TopicFilter> inFilters;

  public SealBridge(List<String> out, List<String> in, boolean dropRefused)
      throws CommandException {
    this.out = out;
    this.in = in;
    this.dropRefused = dropRefused;
    if (out.isEmpty() && in.isEmpty()) {
      throw new CommandException("give at least one --out or --in");
    }
    outFilters = Filters.parse(out);
    inFilters = Filters.parse(in);
    for (TopicFilter leaving : outFilters) {
      if (inFilters.stream().anyMatch(leaving::overlaps)) {
        throw new CommandException(
            "--out "
                + Printable.of(leaving.toString())
                + " overlaps an --in, so messages would go round");
      }
      // A broker may send a copy for each, and once sealed they no longer look like duplicates.
      if (outFilters.stream().filter(leaving::overlaps).count() > 1) {
        throw new CommandException(
            "--out "
                + Printable.of(leaving.toString())
                + " overlaps another --out, so messages could be sent twice");
      }
    }
  }

  /** Returns the failure that has ended the bridge. */
  public CommandException run(Path config, String name, LocalBroker localBroker)
      throws IOException, CommandException, InterruptedException, ExecutionException {

    Mqtt5AsyncClient local =
        localBroker.newClient("propolis-" + Administrator.checkName(name), lifetime);
    Consumer<ReceivedMessage> open = message -> open(message, local);
    try (PropolisClient remote = lifetime.client(config, name, open).build()) {
      // Before the connection, since what the session has queued follows CONNACK at once.
      local.publishes(
          MqttGlobalPublishFilter.ALL,
          packet -> seal(packet, remote),
          Executors.newSingleThreadExecutor(),
          true);
      List<Runnable> steps = new ArrayList<>(List.of(remote::connect));
      in.forEach(filter -> steps.add(() -> remote.subscribe(filter, Qos.AT_LEAST_ONCE, open)));
      steps.add(() -> connect(local));
      lifetime.start(config, steps);
      return lifetime.await(() -> {});
    }
  }

  private void connect(Mqtt5AsyncClient local) {
    local.connect(LocalBroker.connectPacket()).join();
    localConnection.complete(null);
    for (String filter : out) {
      local
          .subscribeWith()
          .topicFilter(filter)
          .qos(MqttQos.AT_LEAST_ONCE)
          .retainAsPublished(true)
          .retainHandling(Mqtt5RetainHandling.SEND_IF_SUBSCRIPTION_DOES_NOT_EXIST)
          .send()
          .join();
    }
    System.err.println("bridging");
  }

  private void seal(Mqtt5Publish packet, PropolisClient remote) {
    String topic = packet.getTopic().toString();
    // The session can still have subscriptions from a start with other filters.
    if (!Filters.match(outFilters, topic)) {
      packet.acknowledge();
      return;
    }
    Runnable leave = window.enter(MqttMessages.sizeOf(packet));
    var unused =
        CompletableFuture.completedFuture(packet)
            .thenCompose(
                given ->
                    remote
                        .async()
                        .publish(MqttMessages.toProtect(asTheTopicTakesIt(given, remote))))
            .whenComplete(
                (done, failure) -> {
                  leave.run();
                  if (failure == null
                      || isDropped(topic, requireNonNullElse(failure.getCause(), failure))) {
                    packet.acknowledge();
                  }
                });
  }

  /**
   * One device's oversized message must not stop the rest. A missing right is the operator's to
   * mend.
   */
  boolean isDropped(String topic, Throwable failure) {
    String what = "a message on " + Printable.of(topic);
    if (failure instanceof PropolisException cause
        && (cause.kind() == PropolisException.Kind.INVALID
            || cause.kind() == PropolisException.Kind.EXPIRED
            || (dropRefused && Failures.isFor(cause, MISSING_RIGHT)))) {
      Notices.say("dropped " + what + ": " + cause.getMessage());
      return true;
    }
    lifetime.fail(what + " stays with the local broker: " + failure.getMessage());
    return false;
  }

  private void open(ReceivedMessage message, Mqtt5AsyncClient local) {
    if (Filters.match(inFilters, message.topic())
        && Filters.isProtected(message)
        && Filters.isLive(message)) {
      localConnection.join();
      message.acknowledgeAfter(
          MqttMessages.send(local, MqttMessages.plain(message.message(), Duration.ZERO))
              .whenComplete(
                  (done, failure) -> {
                    if (failure != null) {
                      lifetime.fail(
                          "the local broker does not take a message on "
                              + Printable.of(message.topic())
                              + ": "
                              + Causes.describe(failure));
                    }
                  }));
    }
  }

  /**
   * Refused, a retained message would block the queue for good; dropped, it would be lost to
   * today's subscribers.
   */
  private static Mqtt5Publish asTheTopicTakesIt(Mqtt5Publish packet, PropolisClient remote) {
    String topic = packet.getTopic().toString();
    if (!packet.isRetain() || !Sessions.of(remote.async()).isE2e(topic)) {
      return packet;
    }
    Filters.sayOnce(
        "messages on "
            + Printable.of(topic)
            + " are passed on without the retain flag, since that topic is e2e");
    return packet.extend().retain(false).build();
  }
}
