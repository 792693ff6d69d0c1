package dev.propolis.client.internal.e2e;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.PropolisException;
import dev.propolis.client.Qos;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.OfferAuthority;
import dev.propolis.client.internal.credentials.PeerSetup;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.Threads;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.e2e.ClientHelloExtension;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.e2e.OfferKey;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the broker supplied with an offer for the client's e2e subscriptions: a new one, with a new
 * key, on each connection, under each credential, and when a key turns out to be missing.
 */
@SuppressWarnings("ReferenceEquality") // Each answer of the server is its own Credentials instance.
final class Offering {
  private static final Duration RETRY_DELAY = Duration.ofSeconds(2);
  private static final Duration PAUSE_BETWEEN_REQUESTS = Duration.ofSeconds(10);
  private static final Duration WITHDRAWAL_TIMEOUT = Duration.ofSeconds(1);
  private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(30);
  private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);
  private static final CompletableFuture<Boolean> POSTED = CompletableFuture.completedFuture(true);

  private record Made(OwnOffer own, Credentials under, long atNanos) {}

  private final ControlChannel channel;
  private final SubscriberKeys keys;
  private final Supplier<Set<TopicFilter>> subscribed;
  private final Function<Credentials, CompletableFuture<?>> renewal;
  private final Events events;

  /** Asked for in the ClientHello, before the application has subscribed to them. */
  private final Set<TopicFilter> announced;

  /** A resumed session has them, whether or not the application subscribes again. */
  private final Set<TopicFilter> resumed;

  private final LatestOffer latest = new LatestOffer();
  private CompletableFuture<Boolean> lastStep = POSTED;
  private CompletableFuture<Void> nextAuthentication = new CompletableFuture<>();
  private @Nullable Credentials authenticated;
  private @Nullable Made inClientHello;

  // These three are of the current connection.
  private @Nullable Made unsaved;
  private @Nullable Made current;
  private @Nullable CompletableFuture<?> inbox;

  private boolean brokerHasOffer;
  private boolean retryPlanned;
  private Instant lastIssuedAt = Instant.EPOCH;

  Offering(
      ControlChannel channel,
      SubscriberKeys keys,
      Supplier<Set<TopicFilter>> subscribed,
      Set<TopicFilter> announced,
      Function<Credentials, CompletableFuture<?>> renewal,
      Events events) {
    this.channel = channel;
    this.keys = keys;
    this.subscribed = subscribed;
    this.announced = new HashSet<>(announced);
    this.renewal = renewal;
    this.events = events;
    resumed = new HashSet<>(keys.lastFilters());
  }

  /** Returns the offer for a ClientHello, or null if there is none or it does not fit. */
  synchronized @Nullable Offer offerForClientHello(Credentials credentials) {
    Set<TopicFilter> filters = wanted(credentials);
    Made made = filters.isEmpty() ? null : make(filters, credentials);
    inClientHello =
        made == null || made.own().offer().size() > ClientHelloExtension.MAX_OFFER_SIZE
            ? null
            : made;
    return inClientHello == null ? null : inClientHello.own().offer();
  }

  synchronized void onConnected(boolean extensionWasTaken, boolean sessionPresent) {
    if (!sessionPresent) {
      resumed.clear();
    }
    unsaved = extensionWasTaken ? inClientHello : null;
    current = unsaved;
    inClientHello = null;
    inbox = null;
  }

  synchronized void onDisconnected() {
    authenticated = null;
  }

  synchronized void onAuthenticated(Credentials credentials) {
    authenticated = credentials;
    if (brokerHasOffer || !resumed.isEmpty() || !subscribed.get().isEmpty()) {
      refreshUnattended();
    }
    Threads.complete(nextAuthentication, null);
    nextAuthentication = new CompletableFuture<>();
  }

  /**
   * Completes once publishers can find an offer for all subscriptions. The offer goes out only
   * after {@code subscription}, or messages that were meant for us could pass us by.
   */
  CompletableFuture<?> refresh(CompletableFuture<?> subscription) {
    return tryToPost(subscription)
        .thenCompose(
            posted ->
                posted
                    ? DONE
                    : onceAuthenticated().thenCompose(back -> refresh(DONE)).thenRun(() -> {}));
  }

  /** Gives false if the connection has ended meanwhile, so that the offer is left to the next. */
  private synchronized CompletableFuture<Boolean> tryToPost(CompletableFuture<?> subscription) {
    lastStep =
        lastStep
            .handle((done, failure) -> null)
            .thenComposeAsync(
                previous -> CompletableFuture.allOf(subscription, prepare()), Threads.POOL)
            .thenComposeAsync(ready -> post(), Threads.POOL);
    return lastStep;
  }

  private synchronized CompletableFuture<Void> onceAuthenticated() {
    return authenticated != null ? DONE : nextAuthentication;
  }

  synchronized void onUnsubscribed(TopicFilter filter) {
    announced.remove(filter);
    resumed.remove(filter);
    if (brokerHasOffer) {
      refreshUnattended();
    }
  }

  /** A delivery may have been lost. Each publisher answers a new offer with a new one. */
  synchronized void onKeyMissing() {
    if (current != null
        && System.nanoTime() - current.atNanos() > PAUSE_BETWEEN_REQUESTS.toNanos()) {
      current = null;
      refreshUnattended();
    }
  }

  /** Tells publishers that they can stop sending us keys. It never fails. */
  synchronized CompletableFuture<Void> withdraw() {
    Credentials credentials = authenticated;
    authenticated = null;
    return credentials == null || !brokerHasOffer
        ? DONE
        : clear(credentials)
            .orTimeout(WITHDRAWAL_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
            .exceptionally(itExpiresAnyway -> null);
  }

  private void refreshUnattended() {
    Credentials credentials = authenticated;
    if (credentials != null && (brokerHasOffer || !wanted(credentials).isEmpty())) {
      var unused =
          tryToPost(DONE)
              .whenCompleteAsync(
                  (done, failure) -> {
                    if (failure != null) {
                      onFailure(Failures.translate(failure), credentials);
                    }
                  },
                  Threads.POOL);
    }
  }

  private void onFailure(PropolisException cause, Credentials credentials) {
    if (cause.kind() == PropolisException.Kind.CONNECTION) {
      return;
    }
    events.report(
        ClientEvent.Kind.KEY_EXCHANGE_FAILED, Failures.during("cannot make an offer", cause));
    if (cause.reason().equals(Optional.of(RefusalReason.POLICY_CHANGED.label()))) {
      // If no token comes, the offer is tried again, and this with it.
      var unused = renewal.apply(credentials);
    }
    planRetry();
  }

  private synchronized void planRetry() {
    if (!retryPlanned) {
      retryPlanned = true;
      Threads.after(RETRY_DELAY).execute(this::retry);
    }
  }

  private synchronized void retry() {
    retryPlanned = false;
    refreshUnattended();
  }

  /**
   * Readies us for deliveries. The extension holds a ClientHello's offer back until we have
   * subscribed to them.
   */
  private CompletableFuture<?> prepare() {
    Made made = takeUnsaved();
    if (made == null) {
      return subscribeToDeliveries();
    }
    save(made);
    return supersedeAfter(subscribeToDeliveries(), made);
  }

  private synchronized @Nullable Made takeUnsaved() {
    Made made = unsaved;
    unsaved = null;
    brokerHasOffer |= made != null;
    return made;
  }

  private synchronized CompletableFuture<?> subscribeToDeliveries() {
    if (authenticated == null) {
      return DONE;
    }
    if (inbox == null || inbox.isCompletedExceptionally()) {
      inbox =
          channel.subscribe(
              Qos.AT_LEAST_ONCE, List.of(ControlTopics.KEYS + channel.clientId(authenticated)));
    }
    return inbox;
  }

  private CompletableFuture<Boolean> post() {
    Made made;
    synchronized (this) {
      Credentials credentials = authenticated;
      // The next connection makes its own offer.
      if (credentials == null || inbox == null) {
        return CompletableFuture.completedFuture(false);
      }
      Set<TopicFilter> filters = wanted(credentials);
      if (filters.isEmpty()) {
        return brokerHasOffer ? clear(credentials).thenApply(cleared -> true) : POSTED;
      }
      if (current != null
          && current.under() == credentials
          && filters.equals(Set.copyOf(current.own().offer().filters()))) {
        return POSTED;
      }
      made = make(filters, credentials);
      current = made;
      brokerHasOffer = true;
    }
    save(made);
    Offer offer = made.own().offer();
    CompletableFuture<Void> posted =
        channel
            .retain(
                ControlTopics.OFFERS + offer.clientId(),
                offer.toByteArray(),
                Duration.between(offer.issuedAt(), offer.expiresAt()))
            .whenComplete(
                (done, failure) -> {
                  if (failure != null) {
                    forget(made);
                  }
                });
    return supersedeAfter(posted, made).thenApply(done -> true);
  }

  /**
   * Has the server end the session's earlier offers, whatever the broker makes of this one. If the
   * broker has lost it, the server passes it on.
   */
  private <T> CompletableFuture<T> supersedeAfter(CompletableFuture<T> posted, Made made) {
    OfferAuthority authority = made.under().peers().authority();
    Offer offer = made.own().offer();
    if (authority == null || !offer.expiresAt().isAfter(made.under().grant().expiresAt())) {
      return posted;
    }
    Runnable tell = () -> latest.tell(offer, authority);
    Threads.after(ANSWER_TIMEOUT).execute(tell);
    return posted.whenComplete((done, failure) -> tell.run());
  }

  /** Ends our part in a session that goes on. It never fails. */
  synchronized CompletableFuture<Void> leave() {
    authenticated = null;
    return CompletableFuture.allOf(latest.leave());
  }

  /**
   * It can wait for the disk, so the network thread must not need a lock that is held meanwhile.
   */
  private void save(Made made) {
    try {
      keys.add(made.own());
    } catch (PropolisException e) {
      forget(made);
      throw e;
    }
  }

  private synchronized void forget(Made made) {
    if (current == made) {
      current = null;
    }
  }

  private CompletableFuture<Void> clear(Credentials credentials) {
    current = null;
    brokerHasOffer = false;
    return channel.retain(
        ControlTopics.OFFERS + channel.clientId(credentials), new byte[0], WITHDRAWAL_TIMEOUT);
  }

  private Set<TopicFilter> wanted(Credentials credentials) {
    Policy policy = credentials.grant().policy();
    Set<TopicFilter> filters = new HashSet<>(subscribed.get());
    filters.addAll(announced);
    filters.addAll(resumed);
    filters.removeIf(
        filter ->
            !policy.touches(filter, ProtectionLevel.E2E) || !policy.allowsSubscription(filter));
    return filters;
  }

  private Made make(Set<TopicFilter> filters, Credentials credentials) {
    // Publishers keep the offer with the later time.
    Instant issuedAt =
        Collections.max(List.of(credentials.time().earliest(), lastIssuedAt.plusMillis(1)));
    lastIssuedAt = issuedAt;
    PeerSetup peers = credentials.peers();
    Instant expiresAt =
        Collections.min(List.of(peers.offersLastUntil(), issuedAt.plus(Offer.MAX_LIFETIME)));
    OfferKey key = OfferKey.generate();
    Offer offer =
        Failures.checked(
            "the offer",
            () ->
                Offer.create(
                    peers.signer(),
                    channel.clientId(credentials),
                    key,
                    issuedAt,
                    expiresAt,
                    filters));
    return new Made(new OwnOffer(offer, key), credentials, System.nanoTime());
  }
}
