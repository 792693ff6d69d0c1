package dev.propolis.extension.internal.feed;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.hivemq.extension.sdk.api.services.Services;
import dev.propolis.extension.internal.as.StateFile;
import dev.propolis.extension.internal.audit.Decisions;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Removes the sessions of a device before the one that has replaced it is first admitted. It goes
 * by the new device's token, which can arrive before the feed does.
 */
public final class Predecessors {
  private static final int VERSION = 1;
  private static final int MAX_ROUNDS = 20;
  private static final Executor SHORTLY =
      CompletableFuture.delayedExecutor(50, TimeUnit.MILLISECONDS);
  private static final Refusal REPLACED =
      Refusal.notAuthorized(RefusalReason.TOKEN_REVOKED, "its device has been replaced");
  private static final Refusal NOT_REMOVED =
      Refusal.busy("the sessions of the device that this one replaces cannot be removed yet");

  /** The broker's sessions. */
  public interface Sessions {
    /** Ends those of one principal, and returns the Client Identifiers that it has found. */
    CompletableFuture<List<String>> removeAllOf(String principal);
  }

  /** The removal of a principal's sessions from before a revision. */
  private record Removal(long replacedAt, CompletableFuture<Void> done) {}

  private final Sessions sessions;
  private final StateFile file;
  private final Decisions decisions;
  private final Map<String, Removal> removals = new ConcurrentHashMap<>();
  private final Map<String, Long> finished = new TreeMap<>();

  public Predecessors(Sessions sessions, StateFile file, Decisions decisions) {
    this.sessions = sessions;
    this.file = file;
    this.decisions = decisions;
    file.load("and removes the sessions of each replaced device once more", this::restore);
  }

  /**
   * Completes once no session of an earlier device is left. It refuses an earlier device's token.
   */
  public CompletableFuture<Void> removeBefore(TokenClaims token) throws RefusedException {
    String principal = token.subject();
    Removal removal =
        token.replacedAt() == 0
            ? removals.get(principal)
            : removals.compute(principal, (name, known) -> next(name, known, token.replacedAt()));
    if (removal == null) {
      return completedFuture(null);
    }
    requireLatest(token);
    return removal
        .done()
        .exceptionallyCompose(
            failure -> CompletableFuture.failedFuture(new RefusedException(NOT_REMOVED)));
  }

  /** Refuses the token of a device whose successor this broker has seen. */
  public void requireLatest(TokenClaims token) throws RefusedException {
    Removal removal = removals.get(token.subject());
    if (removal != null && token.revision() < removal.replacedAt()) {
      throw new RefusedException(REPLACED);
    }
  }

  private Removal next(String principal, @Nullable Removal known, long replacedAt) {
    if (known != null
        && (known.replacedAt() > replacedAt
            || (known.replacedAt() == replacedAt && !known.done().isCompletedExceptionally()))) {
      return known;
    }
    return new Removal(
        replacedAt,
        removeAll(principal, MAX_ROUNDS).thenRunAsync(() -> save(principal, replacedAt), SHORTLY));
  }

  /**
   * A connection that closes at the same moment can write its session back, so this goes on until
   * it finds none.
   */
  private CompletableFuture<Void> removeAll(String principal, int rounds) {
    if (rounds == 0) {
      return CompletableFuture.failedFuture(new RefusedException(NOT_REMOVED));
    }
    return sessions
        .removeAllOf(principal)
        .thenComposeAsync(
            found -> {
              found.forEach(
                  clientId ->
                      decisions.record(Decisions.Kind.SESSION_REMOVED, clientId, null, REPLACED));
              return found.isEmpty() ? completedFuture(null) : removeAll(principal, rounds - 1);
            },
            SHORTLY);
  }

  /** Without the record, a restart would cost the new device its own sessions. */
  private synchronized void save(String principal, long replacedAt) {
    finished.merge(principal, replacedAt, Math::max);
    List<Map<String, Object>> clients =
        finished.entrySet().stream()
            .map(
                each ->
                    Map.<String, Object>of("client", each.getKey(), "replaced", each.getValue()))
            .toList();
    if (!file.tryReplace(JsonMembers.write(VERSION, Map.of("clients", clients)))) {
      throw new CompletionException(new RefusedException(NOT_REMOVED));
    }
  }

  private synchronized void restore(String saved) throws FormatException {
    JsonMembers json = JsonMembers.parse(saved, "record of replaced devices", VERSION);
    for (Map.Entry<String, Long> each :
        json.objects(
            "clients", client -> Map.entry(client.text("client"), client.number("replaced")))) {
      finished.put(each.getKey(), each.getValue());
      removals.put(each.getKey(), new Removal(each.getValue(), completedFuture(null)));
    }
  }

  /** As {@link Sessions} asks, in the running broker. */
  public static CompletableFuture<List<String>> removeInBroker(String principal) {
    Queue<String> found = new ConcurrentLinkedQueue<>();
    return Services.clientService()
        .iterateAllClients(
            (iteration, session) -> {
              if (Names.ownsClientId(principal, session.getClientIdentifier())) {
                found.add(session.getClientIdentifier());
              }
            })
        // A removal fails if the session has ended by itself. The next round shows what is left.
        .thenCompose(
            listed ->
                CompletableFuture.allOf(
                    found.stream()
                        .map(
                            clientId ->
                                Services.clientService()
                                    .invalidateSession(clientId)
                                    .exceptionally(failure -> false))
                        .toArray(CompletableFuture<?>[]::new)))
        .thenApply(removed -> List.copyOf(found));
  }
}
