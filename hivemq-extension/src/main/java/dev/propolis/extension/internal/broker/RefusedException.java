package dev.propolis.extension.internal.broker;

import dev.propolis.protocol.internal.ace.RefusalReason;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Carries a {@link Refusal} out of a chain of checks. */
public final class RefusedException extends Exception {
  private static final long serialVersionUID = 1;

  private final transient Refusal refusal;

  public RefusedException(Refusal refusal) {
    super(refusal.cause(), null, false, false);
    this.refusal = refusal;
  }

  public RefusedException(Refusal.Code code, RefusalReason reason, String cause) {
    this(new Refusal(code, reason, cause));
  }

  public static RefusedException notAuthorized(RefusalReason reason, @Nullable String cause) {
    return new RefusedException(Refusal.notAuthorized(reason, cause));
  }

  public static RefusedException malformed(RefusalReason reason, @Nullable String cause) {
    return new RefusedException(Refusal.malformed(reason, cause));
  }

  /** Throws {@code refusal}, if there is one. */
  public static void raise(@Nullable Refusal refusal) throws RefusedException {
    if (refusal != null) {
      throw new RefusedException(refusal);
    }
  }

  /** Returns the refusal that a future failed with, unless something else failed it. */
  public static Optional<Refusal> within(Throwable failure) {
    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
    return cause instanceof RefusedException refused
        ? Optional.of(refused.refusal())
        : Optional.empty();
  }

  public Refusal refusal() {
    return refusal;
  }
}
