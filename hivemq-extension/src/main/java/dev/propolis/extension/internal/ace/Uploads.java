package dev.propolis.extension.internal.ace;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.propolis.extension.internal.broker.Check;
import dev.propolis.extension.internal.broker.Message;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.ace.TokenSigner;
import dev.propolis.protocol.internal.ace.VerifiedToken;
import dev.propolis.storage.internal.SavedText;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes one connection's tokens from {@code authz-info} (RFC 9431 section 2.2.2), in order. */
final class Uploads {
  static final String TOPIC = "authz-info";

  // Each costs a signature check, and anyone may send one.
  private static final int MAX_PER_MINUTE = 20;
  private static final String TOO_LONG =
      "malformed token: it is longer than " + TokenSigner.MAX_TOKEN_LENGTH + " characters";

  private final Guard guard;
  private final Consumer<VerifiedToken> onUpload;
  private CompletableFuture<?> previous = completedFuture(null);
  private long minute;
  private int taken;

  Uploads(Guard guard, Consumer<VerifiedToken> onUpload) {
    this.guard = guard;
    this.onUpload = onUpload;
  }

  void take(Message.Inbound publish) {
    long now = guard.resourceServer.clock().instant().getEpochSecond() / 60;
    taken = now == minute ? taken + 1 : 1;
    minute = now;
    if (taken > MAX_PER_MINUTE) {
      guard.disconnect(
          TOPIC, Refusal.tooFast("more than " + MAX_PER_MINUTE + " tokens in a minute"));
      return;
    }
    if (!previous.isDone() && isTooLong(publish)) {
      // Its turn could be minutes away, and it would stay in memory even if its sender left.
      guard.disconnect(TOPIC, Refusal.malformed(RefusalReason.TOKEN_MALFORMED, TOO_LONG));
      return;
    }
    // The newest upload wins, even if an older one takes longer to look up.
    previous =
        Check.after(previous, done -> guard.resourceServer.tokens().verify(textOf(publish)))
            .handleAsync(
                (token, failure) -> {
                  finish(publish, token, failure);
                  return null;
                },
                guard.connection::execute);
  }

  /** Runs {@code step} once every upload so far is kept or refused. */
  void afterAll(Runnable step) {
    var unused = previous.thenRun(step);
  }

  private void finish(
      Message.Inbound publish, @Nullable VerifiedToken token, @Nullable Throwable failure) {
    if (token != null) {
      guard.resourceServer.heldTokens().upload(token);
      onUpload.accept(token);
      publish.consume();
      return;
    }
    Refusal refusal =
        RefusedException.within(requireNonNull(failure)).orElse(Refusal.busy("internal error"));
    if (refusal.code() != Refusal.Code.NOT_AUTHORIZED) {
      // No acknowledgement can say "try again".
      guard.disconnect(TOPIC, Refusal.busy(refusal.cause()));
    } else if (refusal.reason() == RefusalReason.TOKEN_MALFORMED) {
      guard.refuse(publish, Refusal.malformed(refusal.reason(), refusal.cause()));
    } else {
      guard.refuse(publish, refusal);
    }
  }

  private static boolean isTooLong(Message publish) {
    return publish.payload().length > TokenSigner.MAX_TOKEN_LENGTH;
  }

  private static String textOf(Message publish) throws RefusedException {
    if (isTooLong(publish)) {
      throw RefusedException.notAuthorized(RefusalReason.TOKEN_MALFORMED, TOO_LONG);
    }
    // A token that is sent from a file ends with a line break, and may start with a byte order
    // mark.
    return SavedText.decode(publish.payload()).strip();
  }
}
