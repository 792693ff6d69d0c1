package dev.propolis.as.internal.http;

import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.web.util.WebUtils;

/** A response that remembers the {@link Refusal} that it carries. */
public final class WatchedResponse extends HttpServletResponseWrapper {
  private @Nullable Refusal refusal;

  public WatchedResponse(HttpServletResponse response) {
    super(response);
  }

  static void note(HttpServletResponse response, Refusal refusal) {
    WatchedResponse watched = WebUtils.getNativeResponse(response, WatchedResponse.class);
    if (watched != null) {
      watched.refusal = refusal;
    }
  }

  public Optional<String> error() {
    return Optional.ofNullable(refusal).map(Refusal::code);
  }

  public static Optional<Refusal> refusalIn(HttpServletResponse response) {
    return Optional.ofNullable(WebUtils.getNativeResponse(response, WatchedResponse.class))
        .map(watched -> watched.refusal);
  }
}
