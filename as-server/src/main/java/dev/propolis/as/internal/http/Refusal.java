package dev.propolis.as.internal.http;

import dev.propolis.adminapi.internal.CommonApi.Failure;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.wire.FormatException;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;

/** Ends a request with an error (RFC 6749 section 5.2). The caller reads the description. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  public interface Reading<T> {
    T read() throws FormatException, NotAuthenticException;
  }

  private final int status;
  private final String code;
  private final @Nullable String challenge;
  private final long retryAfterSeconds;

  private Refusal(int status, String code, String description, @Nullable String challenge) {
    this(status, code, description, challenge, 0);
  }

  private Refusal(
      int status,
      String code,
      String description,
      @Nullable String challenge,
      long retryAfterSeconds) {
    super(description, null, false, false);
    this.status = status;
    this.code = code;
    this.challenge = challenge;
    this.retryAfterSeconds = retryAfterSeconds;
  }

  public static Refusal of(HttpStatusCode status, String code, String description) {
    return new Refusal(status.value(), code, description, null);
  }

  public static Refusal badRequest(String code, String description) {
    return of(HttpStatus.BAD_REQUEST, code, description);
  }

  public static Refusal invalidRequest(String description) {
    return badRequest("invalid_request", description);
  }

  /** Returns what is read, or else refuses the request with {@code verdict} and the cause. */
  public static <T> T unlessMalformed(String verdict, Reading<T> reading) {
    try {
      return reading.read();
    } catch (FormatException | NotAuthenticException e) {
      throw invalidRequest(verdict + ": " + e.getMessage() + ".");
    }
  }

  public static Refusal notFound(String description) {
    return of(HttpStatus.NOT_FOUND, "not_found", description);
  }

  public static Refusal forbidden(String description) {
    return of(HttpStatus.FORBIDDEN, "access_denied", description);
  }

  public static Refusal conflict(String description) {
    return of(HttpStatus.CONFLICT, "conflict", description);
  }

  public static Refusal tooManyRequests(String description, Duration wait) {
    return new Refusal(
        HttpStatus.TOO_MANY_REQUESTS.value(),
        "temporarily_unavailable",
        description,
        null,
        wait.toSeconds() + 1);
  }

  /** The one answer to an unknown name, a wrong secret and a revoked client. */
  public static Refusal invalidClient() {
    return invalidClient("The name and secret are not accepted.");
  }

  /** Says more, and so is only for a caller who has shown the client's secret or key. */
  public static Refusal invalidClient(String description) {
    return new Refusal(
        HttpStatus.UNAUTHORIZED.value(), "invalid_client", description, "Basic realm=\"propolis\"");
  }

  public static Refusal invalidAdminToken() {
    return invalidToken("The admin token is missing or wrong.");
  }

  public static Refusal invalidEnrolmentCode() {
    return invalidToken("The enrolment code is missing, wrong, used or expired.");
  }

  private static Refusal invalidToken(String description) {
    return new Refusal(
        HttpStatus.UNAUTHORIZED.value(), "invalid_token", description, "Bearer realm=\"propolis\"");
  }

  public String code() {
    return code;
  }

  /**
   * Runs {@code step}, and has its refusal name the line of the caller's file, if that is known.
   */
  public static void onLine(Optional<Integer> line, Runnable step) {
    try {
      step.run();
    } catch (Refusal refusal) {
      throw line.map(
              number ->
                  new Refusal(
                      refusal.status,
                      refusal.code,
                      "Line " + number + ": " + refusal.getMessage(),
                      refusal.challenge))
          .orElse(refusal);
    }
  }

  public int status() {
    return status;
  }

  /** Returns the value for {@code Retry-After}, or 0 if waiting does not help. */
  public long retryAfterSeconds() {
    return retryAfterSeconds;
  }

  /** Sets the status and the headers, and has the refusal logged. The caller writes the body. */
  public void writeHeadTo(HttpServletResponse response) {
    WatchedResponse.note(response, this);
    response.setStatus(status);
    if (challenge != null) {
      response.setHeader(HttpHeaders.WWW_AUTHENTICATE, challenge);
    }
    if (retryAfterSeconds > 0) {
      response.setHeader(HttpHeaders.RETRY_AFTER, Long.toString(retryAfterSeconds));
    }
  }

  public void writeTo(HttpServletResponse response) throws IOException {
    writeHeadTo(response);
    Json.write(new Failure(code, String.valueOf(getMessage())), response);
  }
}
