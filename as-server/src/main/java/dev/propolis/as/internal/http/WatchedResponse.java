package dev.propolis.as.internal.http;

import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.web.util.WebUtils;

/** A response that remembers the error code of the {@link Refusal} that it carries. */
public final class WatchedResponse extends HttpServletResponseWrapper {
  private @Nullable String error;

  public WatchedResponse(HttpServletResponse response) {
    super(response);
  }

  static void note(HttpServletResponse response, String error) {
    WatchedResponse watched = WebUtils.getNativeResponse(response, WatchedResponse.class);
    if (watched != null) {
      watched.error = error;
    }
  }

  public Optional<String> error() {
    return Optional.ofNullable(error);
  }
}
