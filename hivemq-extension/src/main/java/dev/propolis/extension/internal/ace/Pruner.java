package dev.propolis.extension.internal.ace;

import dev.propolis.extension.internal.broker.PacketGuard;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.Subscription;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Ends a connection whose session has a subscription that it has no right to. That one is removed,
 * so that the next connection can stay, and work off what is still queued for it. Use it on the
 * connection's thread.
 */
final class Pruner {
  private final Guard guard;
  private final Supplier<Rights> rights;
  private List<Protection> reviewedProtections;
  private boolean running;
  private boolean runAgain;

  /** A client that connects under an outdated token is not sent away for what it already lacked. */
  Pruner(Guard guard, Supplier<Rights> rights, Rights atConnect) {
    this.guard = guard;
    this.rights = rights;
    reviewedProtections = atConnect.newProtections();
  }

  void run() {
    runAgain = running;
    if (!running) {
      running = true;
      guard.whenStored(Subscriptions.of(guard.connection.clientId()), this::prune);
    }
  }

  private void prune(List<PacketGuard.Requested> subscriptions) {
    if (!guard.connection.isOpen()) {
      // The session may be a newer connection's by now.
      return;
    }
    Rights current = rights.get();
    List<PacketGuard.Requested> stale = new ArrayList<>();
    Refusal cause = null;
    for (PacketGuard.Requested each : subscriptions) {
      try {
        Subscription subscription = Subscriptions.parse(each);
        RefusedException.raise(current.refuse(subscription));
        if (cause == null && isNewlyProtected(subscription.filter(), current)) {
          // The subscription and its queue stay: with a new grant the client can read them.
          cause = Rights.POLICY_CHANGED;
        }
      } catch (RefusedException e) {
        stale.add(each);
        cause = e.refusal();
      }
    }
    reviewedProtections = current.newProtections();
    Refusal refusal = cause;
    if (refusal != null) {
      guard.whenStored(
          Subscriptions.remove(guard.connection.clientId(), stale),
          removed -> guard.disconnect(stale.isEmpty() ? null : stale.get(0).filter(), refusal));
      return;
    }
    running = false;
    if (runAgain) {
      run();
    }
  }

  private boolean isNewlyProtected(TopicFilter filter, Rights current) {
    return current.newProtections().stream()
        .anyMatch(each -> !reviewedProtections.contains(each) && each.filter().overlaps(filter));
  }
}
