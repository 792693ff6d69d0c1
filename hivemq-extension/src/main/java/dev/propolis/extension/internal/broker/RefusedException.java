package dev.propolis.extension.internal.broker;

import org.jspecify.annotations.Nullable;

/** Carries a {@link Refusal} out of a chain of checks. */
public final class RefusedException extends Exception {
  private static final long serialVersionUID = 1;

  private final Refusal.Code code;

  public RefusedException(Refusal.Code code, String cause) {
    super(cause, null, false, false);
    this.code = code;
  }

  public static RefusedException notAuthorized(@Nullable String cause) {
    return new RefusedException(Refusal.Code.NOT_AUTHORIZED, String.valueOf(cause));
  }

  public Refusal refusal() {
    return new Refusal(code, String.valueOf(getMessage()));
  }
}
