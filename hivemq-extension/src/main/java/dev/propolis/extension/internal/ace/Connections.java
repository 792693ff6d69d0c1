package dev.propolis.extension.internal.ace;

import dev.propolis.extension.internal.activity.Roster;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.feed.ClientAuthorization;
import dev.propolis.protocol.internal.feed.FeedPage;
import dev.propolis.protocol.internal.feed.RevokedToken;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * Who is connected. It passes the feed's changes on, and lets nobody stay once the extension stops.
 */
public final class Connections {
  private static final Refusal STOPPING =
      new Refusal(
          Refusal.Code.SERVER_SHUTTING_DOWN, RefusalReason.UNAVAILABLE, "Propolis is stopping");

  private static final Refusal LISTENERS_CHANGED =
      Refusal.notAuthorized(
          RefusalReason.NO_TOKEN,
          "the listeners' settings for clients without a token have changed");

  /** What a page of the feed is about. */
  record Change(Set<String> principals, Set<String> tokenIds, boolean topics) {}

  private final Set<Guard> guards = ConcurrentHashMap.newKeySet();
  private final Roster roster = new Roster();
  private volatile boolean stopped;

  /** Returns those of them that have been admitted to exchange messages. */
  public Roster roster() {
    return roster;
  }

  public void onChange(FeedPage page) {
    Change change =
        new Change(
            page.clients().stream().map(ClientAuthorization::client).collect(Collectors.toSet()),
            page.tokens().stream().map(RevokedToken::id).collect(Collectors.toSet()),
            page.topics().isPresent());
    for (Guard guard : guards) {
      if (guard.isConcerned(change)) {
        guard.connection.execute(guard::review);
      }
    }
  }

  /** Ends what the listeners' old settings admitted. Those who still may come in can reconnect. */
  public void disconnectTokenless() {
    for (Guard guard : guards) {
      if (!(guard instanceof ClientGuard)) {
        guard.connection.execute(() -> guard.disconnect(null, LISTENERS_CHANGED));
      }
    }
  }

  public void disconnectEveryone() {
    stopped = true;
    guards.forEach(guard -> guard.connection.execute(() -> guard.connection.disconnect(STOPPING)));
  }

  /** Puts the guard on its connection. Check the feed after this, or a change could be missed. */
  void add(Guard guard) throws RefusedException {
    guards.add(guard);
    if (!guard.connection.guard(guard)) {
      throw new RefusedException(Refusal.busy("the connection has closed"));
    }
    if (stopped) {
      throw new RefusedException(
          Refusal.Code.SERVER_UNAVAILABLE, STOPPING.reason(), STOPPING.cause());
    }
  }

  void forget(Guard guard) {
    guards.remove(guard);
  }
}
