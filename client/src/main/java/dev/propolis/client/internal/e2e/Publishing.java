package dev.propolis.client.internal.e2e;

import dev.propolis.client.PropolisException;
import dev.propolis.client.Qos;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.Threads;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.e2e.Draft;
import dev.propolis.protocol.internal.e2e.OfferNotice;
import dev.propolis.protocol.internal.e2e.SyncMark;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.Provenance;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The publisher's side. On each connection it waits for the offers that the broker holds before it
 * seals a message, so that no subscriber who was there first misses one.
 */
public final class Publishing {
  private static final Duration SYNC_TIMEOUT = Duration.ofSeconds(30);

  private record Request(
      SyncMark syncMark, Policy policy, long listing, CompletableFuture<Void> answered) {}

  private final PublisherKeys keys;
  private final ControlChannel channel;
  private final Events events;
  private final OfferRenewals renewals;
  private volatile @Nullable Credentials authenticated;
  private volatile boolean hasPublished;

  /**
   * The notice that has just come, which is about the next offer. Only the network thread uses it.
   */
  private Map.@Nullable Entry<String, OfferNotice> notice;

  private volatile @Nullable Request request;
  private @Nullable Request inClientHello;
  private @Nullable Policy lastChecked;

  Publishing(PublisherKeys keys, ControlChannel channel, Events events) {
    this.keys = keys;
    this.channel = channel;
    this.events = events;
    renewals = new OfferRenewals(keys.roster, events);
  }

  /** Returns what a message must wait for, or null if the offers are here. */
  @SuppressWarnings("ReferenceEquality") // It spares each message the comparison of all rules.
  public synchronized @Nullable CompletableFuture<?> awaitOffers(Credentials credentials) {
    Policy policy = credentials.grant().policy();
    Request current = request;
    if (current == null
        || current.answered().isCompletedExceptionally()
        || (policy != lastChecked && !current.policy().equals(policy))) {
      current = newRequest(policy);
      adopt(current);
      ask(current, credentials);
    }
    lastChecked = policy;
    CompletableFuture<Void> answered = current.answered();
    if (answered.isDone() && !answered.isCompletedExceptionally()) {
      return null;
    }
    Threads.after(SYNC_TIMEOUT)
        .execute(
            () ->
                answered.completeExceptionally(
                    new PropolisException(
                        PropolisException.Kind.PROTECTION_UNAVAILABLE,
                        "the broker does not carry the topics under "
                            + ControlTopics.PREFIX
                            + ", which e2e topics need",
                        null)));
    return answered;
  }

  /**
   * Decides who is to read a message on this topic. Returns null once {@link #nextDelivery} may
   * follow, and otherwise what the topic must wait for.
   */
  public @Nullable CompletableFuture<?> review(String topic, Credentials credentials) {
    if (!keys.of(topic).review(keys.roster, credentials, events)) {
      return renewals.start(credentials);
    }
    if (!hasPublished) {
      hasPublished = true;
      renewAhead();
    }
    return null;
  }

  /**
   * Returns the next delivery that must precede a message. Once it returns null, {@link #seal} may
   * follow.
   */
  public @Nullable Delivery nextDelivery(
      String topic, Provenance message, Credentials credentials) {
    return keys.of(topic).nextDelivery(message, credentials, events);
  }

  public Draft seal(String topic, Provenance provenance, Content content) {
    return keys.of(topic).seal(provenance, content);
  }

  synchronized @Nullable SyncMark requestForClientHello(Credentials credentials) {
    Policy policy = credentials.grant().policy();
    inClientHello = policy.reaches(Action.PUBLISH, ProtectionLevel.E2E) ? newRequest(policy) : null;
    return inClientHello == null ? null : inClientHello.syncMark();
  }

  synchronized void onConnected(boolean extensionWasTaken) {
    adopt(extensionWasTaken ? inClientHello : null);
    inClientHello = null;
  }

  synchronized void onDisconnected() {
    adopt(null);
  }

  synchronized void onAuthenticated(Credentials credentials) {
    Credentials earlier = authenticated;
    authenticated = credentials;
    // The broker has held offers back since our token ended, and a message must not pass them.
    if (earlier != null && !earlier.isLive() && request != null && request.answered().isDone()) {
      adopt(null);
    }
    renewAhead();
  }

  void onNotice(String clientId, OfferNotice about) {
    notice = Map.entry(clientId, about);
  }

  void onOffer(String clientId, byte[] payload) {
    Map.Entry<String, OfferNotice> ahead = notice;
    notice = null;
    keys.roster.note(
        clientId,
        payload,
        ahead != null && ahead.getKey().equals(clientId) ? ahead.getValue().revision() : 0);
    renewAhead();
  }

  /** Asks while the server answers, so that no message has to wait for it later. */
  private void renewAhead() {
    Credentials credentials = authenticated;
    if (hasPublished && credentials != null && credentials.peers().authority() != null) {
      var unused = renewals.start(credentials);
    }
  }

  void onSyncMark(SyncMark syncMark) {
    Request current = request;
    if (current != null && current.syncMark().nonce() == syncMark.nonce()) {
      // A stock broker echoes the epoch 0, and the extension starts afresh under another epoch.
      if (current.syncMark().epoch() == 0 || current.syncMark().epoch() != syncMark.epoch()) {
        keys.roster.onWholeListing(current.listing());
      }
      keys.position =
          new PublisherKeys.Position(current.policy(), syncMark.epoch(), syncMark.revision());
      current.answered().complete(null);
    }
  }

  private void adopt(@Nullable Request next) {
    Request earlier = request;
    request = next;
    lastChecked = null;
    if (earlier != null && !earlier.answered().isDone()) {
      earlier
          .answered()
          .completeExceptionally(
              new PropolisException(
                  PropolisException.Kind.CONNECTION, "the connection ended", null));
    }
  }

  private Request newRequest(Policy policy) {
    PublisherKeys.Position known = keys.position;
    SyncMark syncMark =
        known != null && known.policy().equals(policy)
            ? new SyncMark(keys.nextNonce(), known.epoch(), known.revision())
            : new SyncMark(keys.nextNonce(), 0, 0);
    return new Request(syncMark, policy, keys.roster.beginListing(), new CompletableFuture<>());
  }

  /** At QoS 0, offers neither queue up for an absent publisher nor wait behind its messages. */
  private void ask(Request asking, Credentials credentials) {
    String sync = ControlTopics.SYNC + channel.clientId(credentials);
    var unused =
        channel
            .subscribe(Qos.AT_MOST_ONCE, List.of(ControlTopics.ALL_OFFERS, sync))
            .thenComposeAsync(
                subscribed -> channel.send(sync, asking.syncMark().toByteArray()), Threads.POOL)
            .exceptionally(
                failure -> {
                  asking
                      .answered()
                      .completeExceptionally(
                          Failures.during(
                              "cannot ask for the subscribers' offers",
                              Failures.translate(failure)));
                  return null;
                });
  }
}
