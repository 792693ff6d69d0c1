package dev.propolis.client.internal.incoming;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import dev.propolis.client.ClientEvent.Kind;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.e2e.Opened;
import dev.propolis.client.internal.replay.Arrival;
import dev.propolis.client.internal.replay.CatchUp;
import dev.propolis.client.internal.replay.FurtherCopies;
import dev.propolis.client.internal.replay.Marks;
import dev.propolis.client.internal.replay.MarksFile;
import dev.propolis.client.internal.replay.Order;
import dev.propolis.client.internal.replay.Sharing;
import dev.propolis.client.internal.replay.Subscriptions;
import dev.propolis.client.internal.replay.Verdict;
import dev.propolis.client.internal.support.Events;
import dev.propolis.protocol.internal.e2e.Peer;
import dev.propolis.protocol.internal.sealed.Provenance;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Holds an authentic message against the time, the subscriptions and the messages before it. */
public final class ReplayGuard {
  /**
   * A publisher can date a sealed message a minute ahead of the relay, whose clock can lead by
   * another.
   */
  private static final Duration LONGEST_LEAD = Duration.ofMinutes(2);

  private final Duration maxAge;
  private final Subscriptions subscriptions;
  private final CatchUp catchUp;
  private final Events events;
  private final Acknowledgements acknowledgements;
  private final Marks marks = new Marks();
  private final FurtherCopies furtherCopies = new FurtherCopies();
  private final @Nullable MarksFile file;

  public ReplayGuard(
      Duration maxAge,
      @Nullable Path marksFile,
      Subscriptions subscriptions,
      CatchUp catchUp,
      Events events,
      Acknowledgements acknowledgements) {
    this.maxAge = maxAge;
    this.subscriptions = subscriptions;
    this.catchUp = catchUp;
    this.events = events;
    this.acknowledgements = acknowledgements;
    file = marksFile == null ? null : new MarksFile(marksFile, marks, events::report);
  }

  /** Returns only if the message may be delivered, having reported what is odd about it. */
  void check(Mqtt5Publish packet, Opened opened, Credentials credentials, Sharing sharing)
      throws Dropped {
    Provenance message = opened.provenance();
    Arrival arrival =
        new Arrival(packet.getTopic().toString(), message, false, opened.firstSequence());
    if (packet.isRetain() && isRetainedCopy(arrival)) {
      // With Retain As Published, the next live message looks just the same, and must leave no gap.
      arrival =
          subscriptions.mayRetainAsPublished(arrival.topic()) && marks.isNextInItsRun(arrival)
              ? arrival
              : arrival.asRetainedCopy();
    } else {
      checkAge(arrival, opened.publisher(), credentials);
      // A share group has a queue of its own, in which a message can be set aside.
      if (sharing == Sharing.NONE) {
        checkCredential(packet, message, opened.publisher());
      }
    }
    record(arrival, sharing);
  }

  /** Returns false for a live message that has kept its flag, and throws if it can be neither. */
  private boolean isRetainedCopy(Arrival flagged) throws Dropped {
    if (!flagged.provenance().retain()) {
      throw new Dropped(Kind.FORGED, "it is passed off as retained");
    }
    if (subscriptions.answer(flagged)) {
      return true;
    }
    if (subscriptions.mayRetainAsPublished(flagged.topic())
        && (marks.isNewestRetained(flagged) || furtherCopies.isExpected(flagged))) {
      return false;
    }
    throw new Dropped(
        Kind.DUPLICATE,
        "no subscription has asked for this retained copy of " + describe(flagged.provenance()));
  }

  private void record(Arrival arrival, Sharing sharing) throws Dropped {
    if (!arrival.retainedCopy() && furtherCopies.take(arrival)) {
      return;
    }
    checkOrder(arrival, sharing != Sharing.CERTAIN);
    if (sharing != Sharing.NONE) {
      furtherCopies.onFirst(arrival, subscriptions.copiesOf(arrival.topic()));
    }
    if (!arrival.retainedCopy()) {
      subscriptions.onLive(arrival);
    }
    if (file != null) {
      acknowledgements.onceHandled(() -> file.add(arrival));
    }
  }

  private void checkAge(Arrival arrival, @Nullable Peer publisher, Credentials credentials)
      throws Dropped {
    Provenance message = arrival.provenance();
    if (!message.will() && message.sentAt().plus(maxAge).isBefore(credentials.time().earliest())) {
      throw new Dropped(Kind.TOO_OLD, "it was sent at " + message.sentAt());
    }
    // Peers with certificates share no clock. Their keys are no older than our offer anyway.
    if ((publisher == null || publisher.grant() != null) && subscriptions.isFromBefore(arrival)) {
      throw new Dropped(
          Kind.TOO_OLD, "it was sent at " + message.sentAt() + ", before we subscribed");
    }
  }

  /** The relay does this for a sealed message, which has no {@code publisher} here. */
  private void checkCredential(Mqtt5Publish packet, Provenance message, @Nullable Peer publisher)
      throws Dropped {
    if (publisher != null && catchUp.isPast(publisher.expiresAt())) {
      throw new Dropped(
          Kind.TOO_OLD,
          "the credential of "
              + publisher.name()
              + " ended at "
              + publisher.expiresAt()
              + ", and all that was sent by then has come");
    }
    if (packet.getQos() == MqttQos.AT_MOST_ONCE) {
      return;
    }
    // An e2e publisher could date a message ahead, to have the others' backlog dropped.
    if (publisher == null) {
      catchUp.onDequeued(message.sentAt().minus(LONGEST_LEAD));
    } else if (publisher.grant() != null) {
      catchUp.onDequeued(publisher.grant().issuedAt());
    }
  }

  private void checkOrder(Arrival arrival, boolean reports) throws Dropped {
    Provenance message = arrival.provenance();
    Verdict verdict = marks.record(arrival);
    switch (verdict.order()) {
      case SEEN -> throw new Dropped(Kind.DUPLICATE, describe(message));
      case FORGOTTEN ->
          throw new Dropped(
              Kind.TOO_OLD, describe(message) + " is older than the marks that are kept");
      case SUPERSEDED ->
          throw new Dropped(
              Kind.TOO_OLD, describe(message) + " is not its latest retained message");
      case NEXT, AFTER_GAP, LATE -> {}
    }
    if (reports && verdict.missing() > 0) {
      events.aboutMessage(
          Kind.GAP, arrival.topic(), verdict.missing() + " missing before " + describe(message));
    }
    if (reports && verdict.order() == Order.LATE) {
      events.aboutMessage(Kind.REORDERED, arrival.topic(), describe(message));
    }
  }

  private static String describe(Provenance provenance) {
    return (provenance.will() ? "the Will" : "message " + provenance.sequence())
        + " of "
        + provenance.origin();
  }
}
