package dev.propolis.extension.internal.e2e;

import static java.util.Objects.requireNonNull;

import dev.propolis.extension.internal.as.StateFile;
import dev.propolis.extension.internal.feed.Feed;
import dev.propolis.extension.internal.feed.FeedState;
import dev.propolis.protocol.internal.e2e.VerifiedOffer;
import dev.propolis.protocol.internal.feed.ClientAuthorization;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The broker's offers. Those with grants follow the feed, and those with certificates cannot crowd
 * them out.
 */
public final class Offers implements AutoCloseable {
  private static final long SAVE_INTERVAL_SECONDS = 2;

  final OfferQueue withGrants;
  final OfferQueue withCertificates;
  final Clock clock;

  /** The connected members of share groups, by Client Identifier. */
  final Map<String, KeyExchange> sharing = new ConcurrentHashMap<>();

  private final Feed feed;
  private final List<OfferFile> files;
  private final ScheduledExecutorService saver =
      Executors.newSingleThreadScheduledExecutor(
          task -> {
            Thread thread = new Thread(task, "propolis-offers");
            thread.setDaemon(true);
            return thread;
          });

  private Offers(Path state, Feed feed, Clock clock) {

    this.feed = feed;
    this.clock = clock;
    withGrants = new OfferQueue(clock);
    withCertificates = new OfferQueue(clock);
    files =
        List.of(
            new OfferFile(new StateFile(state.resolve("offers-with-grants.txt")), withGrants),
            new OfferFile(
                new StateFile(state.resolve("offers-with-certificates.txt")), withCertificates));
  }

  public static Offers start(Path state, Feed feed, Clock clock) {
    Offers offers = new Offers(state, feed, clock);
    offers.files.forEach(OfferFile::load);
    feed.onChange(page -> offers.review(null));
    offers.review(null);
    var unused =
        offers.saver.scheduleWithFixedDelay(
            offers::save, SAVE_INTERVAL_SECONDS, SAVE_INTERVAL_SECONDS, TimeUnit.SECONDS);
    return offers;
  }

  /**
   * Whether publishers, who go by the offer's grant, would give keys only for topics that {@code
   * current} lets its owner read.
   */
  public static boolean staysWithin(VerifiedOffer verified, Policy current) {
    List<TopicFilter> asked = verified.offer().filters();
    Policy granted = requireNonNull(verified.owner().grant()).policy();
    return asked.stream().allMatch(current::allowsSubscription)
        && deniedReading(current)
            .filter(filter -> asked.stream().anyMatch(filter::overlaps))
            .allMatch(filter -> deniedReading(granted).anyMatch(known -> known.covers(filter)));
  }

  /**
   * Holds the offer with a grant of one Client Identifier, or all if that is null, against the
   * feed. Publishers then change their keys at once, and need not wait for the grant to expire.
   */
  void review(@Nullable String clientId) {
    FeedState state = feed.state();
    withGrants.withdraw(
        clientId,
        queued ->
            state.isRevoked(queued.owner())
                || state.isTokenRevoked(queued.owner(), queued.tokenId(), queued.tokenRevision()));
    // Withdrawn for a change of rules, an offer would take with it the topics that its owner keeps.
    withGrants.notice(
        clientId,
        queued ->
            state
                .authorizationAfter(queued.owner(), queued.tokenRevision())
                .map(ClientAuthorization::revision)
                .orElse(0L));
  }

  /** Completes once the offers are on disk, or have failed to get there. */
  CompletableFuture<Void> saveSoon() {
    return CompletableFuture.runAsync(this::save, saver);
  }

  @Override
  public void close() {
    saver.shutdown();
    save();
  }

  private void save() {
    files.forEach(OfferFile::saveIfChanged);
  }

  private static Stream<TopicFilter> deniedReading(Policy policy) {
    return policy.denied().stream()
        .filter(rule -> rule.action() == Action.SUBSCRIBE)
        .map(Rule::filter);
  }
}
