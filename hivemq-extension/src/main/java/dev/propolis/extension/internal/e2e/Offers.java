package dev.propolis.extension.internal.e2e;

import dev.propolis.extension.internal.as.StateFile;
import dev.propolis.extension.internal.feed.Feed;
import dev.propolis.extension.internal.feed.FeedState;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.FormatException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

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

  private final VerifyingKey root;
  private final Feed feed;
  private final List<OfferFile> files;
  private final ScheduledExecutorService saver =
      Executors.newSingleThreadScheduledExecutor(
          task -> {
            Thread thread = new Thread(task, "propolis-offers");
            thread.setDaemon(true);
            return thread;
          });

  private Offers(Path state, VerifyingKey root, Feed feed, Clock clock) {
    this.root = root;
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

  public static Offers start(Path state, VerifyingKey root, Feed feed, Clock clock) {
    Offers offers = new Offers(state, root, feed, clock);
    offers.files.forEach(OfferFile::load);
    feed.onChange(page -> offers.withdrawOutdated());
    offers.withdrawOutdated();
    var unused =
        offers.saver.scheduleWithFixedDelay(
            offers::save, SAVE_INTERVAL_SECONDS, SAVE_INTERVAL_SECONDS, TimeUnit.SECONDS);
    return offers;
  }

  /**
   * Whether publishers, who go by the offer's grant, would give keys only for topics that {@code
   * current} lets its owner read.
   */
  public boolean staysWithin(Offer offer, Policy current) {
    if (!offer.filters().stream().allMatch(current::allowsSubscription)) {
      return false;
    }
    List<TopicFilter> denied =
        deniedReading(current)
            .filter(filter -> offer.filters().stream().anyMatch(filter::overlaps))
            .toList();
    if (denied.isEmpty()) {
      return true;
    }
    try {
      Policy granted =
          SignedGrant.parse(offer.credential().encoded().toByteArray()).verify(root).policy();
      return denied.stream()
          .allMatch(filter -> deniedReading(granted).anyMatch(known -> known.covers(filter)));
    } catch (FormatException | NotAuthenticException e) {
      return false;
    }
  }

  /** Whether the feed has taken away what an offer with a grant rests on. */
  boolean isOutdated(QueuedOffer queued) {
    FeedState state = feed.state();
    return state.isRevoked(queued.owner())
        || state.isTokenRevoked(queued.owner(), queued.tokenId(), queued.tokenRevision())
        || state
            .standingAfter(queued.owner(), queued.tokenRevision())
            .filter(standing -> !staysWithin(queued.offer(), standing.policyAt(clock.instant())))
            .isPresent();
  }

  @Override
  public void close() {
    saver.shutdown();
    save();
  }

  /** Publishers then change their keys at once, and need not wait for the grant to expire. */
  private void withdrawOutdated() {
    withGrants.withdraw(null, this::isOutdated);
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
