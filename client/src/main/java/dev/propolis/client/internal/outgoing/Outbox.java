package dev.propolis.client.internal.outgoing;

import static java.util.Objects.requireNonNull;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisException;
import dev.propolis.client.Qos;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.e2e.Delivery;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.Threads;
import dev.propolis.protocol.internal.policy.Policy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds publishes until the broker has them, and keeps their order across renewals and reconnects.
 * A message is composed only when it can leave, so it is always under the current policy and key.
 */
public final class Outbox {
  private static final int MAX_WAITING = 10_000;
  private static final long MAX_BYTES = 256L << 20;
  // The MQTT client blocks its caller beyond 64 open publishes.
  private static final int MAX_WINDOW = 32;
  private static final Duration RENEWAL_INTERVAL = Duration.ofSeconds(1);
  private static final Executor GATHERING = Threads.after(Duration.ofNanos(300_000));

  private final Composer composer;
  private final Function<Mqtt5Publish, CompletableFuture<?>> sender;
  private final Function<Credentials, CompletableFuture<?>> renewal;

  private final BiConsumer<String, PropolisException> onOwnFailure;
  private final Set<PendingPublish> inFlight = new HashSet<>();
  private final TreeMap<Long, PendingPublish> waiting = new TreeMap<>();

  /** They count as in flight. It is empty whenever our lock is free. */
  private final SigningBatch batch = new SigningBatch(System::nanoTime);

  private final ParkedTopics parked = new ParkedTopics();

  /** Of the payloads of all publishes that have not completed. */
  private long bytes;

  private long lastId;
  private @Nullable Credentials credentials;
  private @Nullable Credentials credentialsInFlight;
  private @Nullable Credentials ended;
  private @Nullable PropolisException closedBy;
  private CompletableFuture<Void> drained = new CompletableFuture<>();
  private long resumptions;
  private long gatherings;
  private int window;
  private int keysInFlight;
  private boolean awaitingInLine;

  private boolean draining;
  private boolean pumping;
  private boolean signing;
  private boolean pumpDue;
  private boolean usedQos2;

  /**
   * {@code renewal} gets newer credentials than the given ones, and pauses us until they are in
   * use. {@code onOwnFailure} hears, with the topic, of each publish that fails before it has left.
   */
  public Outbox(
      Composer composer,
      Function<Mqtt5Publish, CompletableFuture<?>> sender,
      Function<Credentials, CompletableFuture<?>> renewal,
      BiConsumer<String, PropolisException> onOwnFailure) {
    this.onOwnFailure = onOwnFailure;
    this.composer = composer;
    this.sender = sender;
    this.renewal = renewal;
  }

  public CompletableFuture<Void> add(Message message) {
    return add(message, sender);
  }

  /** {@code ownSender} sends this message, and not the keys that go ahead of it. */
  public CompletableFuture<Void> add(
      Message message, Function<Mqtt5Publish, CompletableFuture<?>> ownSender) {
    return add(message, ownSender, false);
  }

  /** Puts a heartbeat in line, since it must not pass a message that has an earlier position. */
  public CompletableFuture<Void> addHeartbeat(Message message) {
    return add(message, sender, true);
  }

  private synchronized CompletableFuture<Void> add(
      Message message, Function<Mqtt5Publish, CompletableFuture<?>> ownSender, boolean heartbeat) {
    if (closedBy != null) {
      return CompletableFuture.failedFuture(closedBy);
    }
    if (waiting.size() + parked.messages() >= MAX_WAITING || bytes >= MAX_BYTES) {
      String waits =
          bytes >= MAX_BYTES ? (MAX_BYTES >> 20) + " MiB of" : String.valueOf(MAX_WAITING);
      return CompletableFuture.failedFuture(
          new PropolisException(
              PropolisException.Kind.QUEUE_FULL, waits + " publishes are already waiting", null));
    }
    PendingPublish entry = new PendingPublish(++lastId, message, ownSender, heartbeat);
    bytes += message.payloadSize();
    waiting.put(entry.id, entry);
    if (isIdle() && waiting.size() == 1 && !batch.wasJustShared()) {
      pump();
    } else {
      pumpSoon();
    }
    return entry.done;
  }

  /** See {@link Composer#endRun}. */
  public void endRun(String topic) {
    composer.endRun(topic);
  }

  /** Lets messages leave under credentials that the broker has accepted. */
  public synchronized void resume(Credentials accepted, int receiveMaximum) {
    credentials = accepted;
    resumptions++;
    window = Math.min(receiveMaximum, MAX_WINDOW);
    pump();
  }

  public synchronized void pause() {
    pumpIfDue();
    credentials = null;
    draining = true;
  }

  /** Returns a future that completes, under our lock, once nothing is in flight. */
  public synchronized CompletableFuture<Void> drained() {
    drained = isIdle() ? CompletableFuture.completedFuture(null) : new CompletableFuture<>();
    return drained;
  }

  public synchronized void onUnexplainedLoss() {
    inFlight.forEach(entry -> entry.onUnexplainedLoss(inFlight.size() == 1));
  }

  /** Whether the packets in flight may be sent again, as they are, under {@code policy}. */
  public synchronized boolean mayResend(Policy policy) {
    return inFlight.stream().allMatch(entry -> entry.mayBeResent(policy));
  }

  @SuppressWarnings("ReferenceEquality") // Each answer of the server is its own instance.
  public synchronized boolean hasSealedUnderOtherThan(Credentials latest) {
    return credentialsInFlight != latest && inFlight.stream().anyMatch(PendingPublish::isProtected);
  }

  public synchronized boolean hasUsedQos2() {
    return usedQos2;
  }

  public synchronized void failWaiting(PropolisException cause) {
    parked.takeAll().forEach(entry -> waiting.put(entry.id, entry));
    waiting.values().forEach(entry -> complete(entry, cause));
    waiting.clear();
  }

  public synchronized void close(PropolisException cause) {
    pumpIfDue();
    closedBy = cause;
    inFlight.forEach(entry -> complete(entry, cause));
    failWaiting(cause);
  }

  /**
   * Sends, after {@link #close}, the heartbeats that end the client's runs, if it is connected.
   * Completes once they are written or have failed.
   */
  public synchronized CompletableFuture<?> sendLastHeartbeats(List<String> topics) {
    Credentials current = credentials;
    List<CompletableFuture<?>> written = new ArrayList<>();
    if (current != null && current.isLive()) {
      for (String topic : topics) {
        Message message = Message.builder(topic).qos(Qos.AT_MOST_ONCE).sealedOnly().build();
        try {
          written.add(sender.apply(composer.heartbeat(message, true, current, null).packet()));
        } catch (PropolisException e) {
          // The next run can follow on from the message before just as well.
        }
      }
    }
    return CompletableFuture.allOf(written.toArray(CompletableFuture<?>[]::new))
        .exceptionally(failure -> null);
  }

  /**
   * A signature costs far more than the rest of a message. So messages that are not alone gather
   * for a moment, unless they already fill the window.
   */
  private void pumpSoon() {
    int room = window - inFlight.size() - keysInFlight;
    if (!signing || Math.min(room, waiting.size()) >= window) {
      pump();
    } else if (!pumpDue && !waiting.isEmpty() && room > 0) {
      pumpDue = true;
      long gathering = ++gatherings;
      GATHERING.execute(() -> onGathered(gathering));
    }
  }

  /** The timer of messages that have left already must not cut the next ones' moment short. */
  private synchronized void onGathered(long gathering) {
    if (gathering == gatherings) {
      pumpIfDue();
    }
  }

  private synchronized void pumpIfDue() {
    if (pumpDue) {
      pump();
    }
  }

  private void pump() {
    // A send that completes at once calls back in here, and must not nest once for each message.
    if (pumping) {
      return;
    }
    pumping = true;
    pumpDue = false;
    try {
      for (Credentials current = readyToSend();
          current != null || !batch.isEmpty();
          current = readyToSend()) {
        if (current == null) {
          sendBatch();
        } else {
          send(waiting.pollFirstEntry().getValue(), current);
        }
      }
    } finally {
      pumping = false;
    }
  }

  @SuppressWarnings("ReferenceEquality") // Each answer of the server is its own instance.
  private @Nullable Credentials readyToSend() {
    Credentials current = credentials;
    if (current == null
        || current == ended
        || waiting.isEmpty()
        || awaitingInLine
        || inFlight.size() + keysInFlight >= window
        || !current.isLive()) {
      return null;
    }
    // What is in flight under an older key may yet come back, and must not be overtaken.
    if (!isIdle() && (draining || current != credentialsInFlight)) {
      return null;
    }
    draining = waiting.firstEntry().getValue().isSuspect();
    return current;
  }

  private void complete(PendingPublish entry, @Nullable PropolisException failure) {
    if (failure != null && failure.equals(entry.ownFailure)) {
      onOwnFailure.accept(entry.message.topic(), failure);
    }
    bytes -= entry.message.payloadSize();
    Threads.complete(entry.done, failure);
  }

  private boolean isIdle() {
    return inFlight.isEmpty() && keysInFlight == 0;
  }

  private void send(PendingPublish entry, Credentials current) {
    if (parked.has(entry.message.topic())) {
      park(entry, current);
      return;
    }
    Composer.Step step;
    try {
      step = entry.compose(composer, current);
      if (!(step instanceof Composer.Step.Ready || step instanceof Composer.Step.ToSign)) {
        prepareFor(entry, step, current);
        return;
      }
    } catch (RuntimeException e) {
      onNotSent(entry, current, e);
      return;
    }
    signing = step instanceof Composer.Step.ToSign;
    inFlight.add(entry);
    if (!batch.takes(step)) {
      sendBatch();
    }
    credentialsInFlight = current;
    if (step instanceof Composer.Step.ToSign toSign) {
      batch.add(entry, toSign);
    } else if (step instanceof Composer.Step.Ready ready) {
      transmit(entry, ready::packet);
    }
  }

  private void sendBatch() {
    batch.release(this::transmit);
  }

  private void transmit(PendingPublish entry, Supplier<Mqtt5Publish> packet) {
    Credentials current = requireNonNull(credentialsInFlight);
    long sentAfter = resumptions;
    CompletableFuture<?> sent;
    try {
      sent = entry.sender.apply(packet.get());
    } catch (RuntimeException e) {
      inFlight.remove(entry);
      onNotSent(entry, current, e);
      goOn();
      return;
    }
    usedQos2 |= entry.message.qos() == Qos.EXACTLY_ONCE;
    var unused =
        sent.whenComplete((result, failure) -> onAnswer(entry, current, sentAfter, failure));
  }

  private void onNotSent(PendingPublish entry, Credentials current, RuntimeException thrown) {
    PropolisException failure = Failures.translate(thrown);
    entry.ownFailure = failure;
    if (failure.kind() == PropolisException.Kind.REFUSED
        && entry.after(failure) == PendingPublish.Next.RENEW_FIRST) {
      entry.refusal = failure;
      park(entry, current);
    } else {
      complete(entry, failure);
    }
  }

  /** Does what a protected message needs first. The message stays at the head of the line. */
  private void prepareFor(PendingPublish entry, Composer.Step step, Credentials current) {
    long sentAfter = resumptions;
    if (step instanceof Composer.Step.KeyFirst first) {
      Delivery key = first.delivery();
      CompletableFuture<?> sent;
      try {
        sent =
            sender.apply(
                Mqtt5Publish.builder()
                    .topic(key.topic())
                    .qos(MqttQos.AT_LEAST_ONCE)
                    .payload(key.payload())
                    .build());
      } catch (RuntimeException e) {
        key.undo().run();
        throw e;
      }
      waiting.put(entry.id, entry);
      keysInFlight++;
      credentialsInFlight = current;
      var unused =
          sent.whenComplete(
              (result, failure) -> onKeyAnswer(entry, key, current, sentAfter, failure));
    } else if (step instanceof Composer.Step.AwaitRenewal wait) {
      park(entry, () -> wait.asked().thenApplyAsync(asked -> false, Threads.POOL));
    } else if (step instanceof Composer.Step.AwaitInLine inLine) {
      waiting.put(entry.id, entry);
      awaitingInLine = true;
      // Verifying the offers takes too long for the network thread.
      var unused =
          inLine
              .arrived()
              .whenCompleteAsync(
                  (result, failure) -> onAwaited(entry, current, sentAfter, failure), Threads.POOL);
    }
  }

  private synchronized void onAwaited(
      PendingPublish entry, Credentials askedUnder, long askedAfter, @Nullable Throwable thrown) {
    awaitingInLine = false;
    if (thrown != null) {
      onPreparationFailed(entry, askedUnder, askedAfter, Failures.translate(thrown));
    }
    pump();
  }

  private synchronized void onKeyAnswer(
      PendingPublish entry,
      Delivery key,
      Credentials sentUnder,
      long sentAfter,
      @Nullable Throwable thrown) {
    keysInFlight--;
    if (thrown != null) {
      key.undo().run();
      onPreparationFailed(
          entry,
          sentUnder,
          sentAfter,
          Failures.during("cannot deliver the key", Failures.translate(thrown)));
    }
    goOn();
  }

  private void onPreparationFailed(
      PendingPublish entry, Credentials sentUnder, long sentAfter, PropolisException failure) {
    if (closedBy != null || noteLoss(failure, sentAfter)) {
      return;
    }
    if (waiting.remove(entry.id, entry)) {
      onFailure(entry, sentUnder, failure);
    } else if (inFlight.contains(entry)) {
      entry.keyRefusal = failure;
    }
  }

  private synchronized void onAnswer(
      PendingPublish entry, Credentials sentUnder, long sentAfter, @Nullable Throwable thrown) {
    inFlight.remove(entry);
    PropolisException failure = thrown == null ? entry.keyRefusal : Failures.translate(thrown);
    entry.keyRefusal = null;
    if (failure == null) {
      complete(entry, null);
    } else if (closedBy == null) {
      noteLoss(failure, sentAfter);
      onFailure(entry, sentUnder, failure);
    }
    goOn();
  }

  /**
   * Returns whether the connection was lost. That news can come before the session's pause, or
   * after it has resumed us.
   */
  private boolean noteLoss(PropolisException failure, long sentAfter) {
    boolean lost = failure.kind() == PropolisException.Kind.CONNECTION;
    if (lost && sentAfter == resumptions) {
      credentials = null;
    }
    return lost;
  }

  private void goOn() {
    if (isIdle()) {
      drained.complete(null);
    }
    pumpSoon();
  }

  @SuppressWarnings("ReferenceEquality") // Each answer of the server is its own instance.
  private void onFailure(PendingPublish entry, Credentials sentUnder, PropolisException failure) {
    switch (entry.after(failure)) {
      case SEND_AGAIN -> {
        waiting.put(entry.id, entry);
        draining = true;
      }
      case RENEW_FIRST -> {
        entry.refusal = entry.explain(failure);
        park(entry, sentUnder);
        draining = true;
      }
      case AWAIT_CREDENTIALS -> {
        waiting.put(entry.id, entry);
        draining = true;
        if (ended != sentUnder) {
          ended = sentUnder;
          replace(sentUnder);
        }
      }
      case FAIL -> complete(entry, entry.explain(failure));
    }
  }

  private synchronized void replace(Credentials spent) {
    if (closedBy == null) {
      var unused =
          renewal
              .apply(spent)
              .exceptionallyAsync(
                  failure -> {
                    replace(spent);
                    return null;
                  },
                  Threads.after(RENEWAL_INTERVAL));
    }
  }

  private void park(PendingPublish entry, Credentials refused) {
    park(entry, () -> renewal.apply(refused).handle((done, failure) -> failure == null));
  }

  /** {@code wait} starts what the topic waits for, which tells whether a new token has come. */
  private void park(PendingPublish entry, Supplier<CompletableFuture<Boolean>> wait) {
    String topic = entry.message.topic();
    if (parked.add(entry)) {
      var unused = wait.get().thenAccept(renewed -> onRenewalEnded(topic, renewed));
    }
  }

  private synchronized void onRenewalEnded(String topic, boolean renewed) {
    for (PendingPublish entry : parked.take(topic)) {
      if (renewed || entry.refusal == null) {
        entry.refusal = null;
        entry.renewed |= renewed;
        waiting.put(entry.id, entry);
      } else {
        complete(entry, entry.refusal);
      }
    }
    pump();
  }
}
