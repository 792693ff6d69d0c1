package dev.propolis.as.internal.http;

import dev.propolis.as.internal.store.Outage;
import dev.propolis.protocol.internal.wire.Printable;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.sql.SQLException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** Answers every failed request with a JSON error that reveals nothing of the server's inside. */
@RestControllerAdvice
public final class RefusalHandler {
  private static final Logger LOG = LoggerFactory.getLogger(RefusalHandler.class);

  /** PostgreSQL fails even a search for such a text. */
  private static final String NUL_IN_TEXT = "22021";

  @ExceptionHandler
  public void answer(Exception failure, HttpServletResponse response) throws IOException {
    if (failure instanceof Refusal refusal) {
      refusal.writeTo(response);
    } else if (failure instanceof ErrorResponse error && error.getStatusCode().is4xxClientError()) {
      error
          .getHeaders()
          .forEach((name, values) -> response.setHeader(name, String.join(", ", values)));
      fromFramework(error.getStatusCode()).writeTo(response);
    } else if (failure.getCause() instanceof SQLException sql
        && NUL_IN_TEXT.equals(sql.getSQLState())) {
      Refusal.invalidRequest("A text in the request has a NUL character.").writeTo(response);
    } else if (failure instanceof IOException) {
      LOG.debug("A caller left before its answer was written", failure);
    } else {
      report(failure).writeTo(response);
    }
  }

  /** Logs a failure of the server's own, and returns what the caller is told. */
  public static Refusal report(Exception failure) {
    if (Outage.explains(failure)) {
      // One line, since the log may be on the disk that is full.
      LOG.error(
          "A request failed, since the database cannot use its disk: {}",
          Printable.of(NestedExceptionUtils.getMostSpecificCause(failure).toString()));
      return Refusal.of(
          HttpStatus.SERVICE_UNAVAILABLE,
          "temporarily_unavailable",
          "The server's database cannot use its disk, which may be full; its log has the cause.");
    }
    LOG.error("A request failed", failure);
    return Refusal.of(
        HttpStatus.INTERNAL_SERVER_ERROR,
        "server_error",
        "The server failed; its log has the cause.");
  }

  private static Refusal fromFramework(HttpStatusCode status) {
    if (status == HttpStatus.NOT_FOUND) {
      return Refusal.notFound("There is no such route.");
    }
    return Refusal.of(
        status,
        "invalid_request",
        status == HttpStatus.METHOD_NOT_ALLOWED
            ? "This route does not take that method."
            : "The request is malformed.");
  }
}
