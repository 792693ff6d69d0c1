package dev.propolis.as.internal.console;

import com.nimbusds.oauth2.sdk.GeneralException;
import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.limits.RateLimits;
import dev.propolis.as.internal.secrets.IssuedSecret;
import dev.propolis.protocol.internal.wire.Printable;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.servlet.View;

/** The way to the OIDC provider, and back. */
@ConsoleController
class OidcPages {
  static final String START = "/console/oidc/start";
  static final String CALLBACK = "/console/oidc/callback";

  private static final Duration TIME_TO_LOG_IN = Duration.ofMinutes(10);
  private static final int MAX_CALLS_AT_A_TIME = 16;

  private interface Call<T> {
    T on(OidcProvider provider) throws IOException, GeneralException;
  }

  private final Optional<OidcProvider> oidc;
  private final Sessions sessions;
  private final LateFormPage lateFormPage;
  private final RateLimits limits;
  private final AuditLog audit;
  private final Semaphore calls = new Semaphore(MAX_CALLS_AT_A_TIME);

  OidcPages(
      ConsoleSettings settings,
      Sessions sessions,
      LateFormPage lateFormPage,
      RateLimits limits,
      AuditLog audit,
      Clock clock) {
    oidc = settings.oidc().map(each -> new OidcProvider(each, clock));
    this.sessions = sessions;
    this.lateFormPage = lateFormPage;
    this.limits = limits;
    this.audit = audit;
  }

  @GetMapping(START)
  View start(HttpServletResponse response) {
    IssuedSecret secret = IssuedSecret.generate();
    URI url = ask(provider -> provider.loginUrl(secret.reveal()));
    SecretCookie.OIDC.set(response, secret, TIME_TO_LOG_IN);
    return new Redirect(url.toASCIIString());
  }

  @GetMapping(CALLBACK)
  View finish(
      @RequestAttribute Form form, HttpServletRequest request, HttpServletResponse response) {
    String secret =
        SecretCookie.OIDC
            .in(request)
            .filter(cookie -> OidcProvider.isStateOf(cookie, form.exact("state")))
            .orElseThrow(
                () ->
                    Refusal.forbidden(
                        "This login did not begin in this browser, or has taken too long."));
    SecretCookie.OIDC.clear(response);
    if (!form.has("code")) {
      throw Refusal.forbidden(
          "The OIDC provider has not logged you in: " + Printable.of(form.text("error")) + ".");
    }
    // Each attempt stands for an account, as nobody is known yet.
    String attempt = form.exact("state");
    limits.chargeLogin(request, attempt);
    OidcProvider.Identity identity = ask(provider -> provider.redeem(secret, form.exact("code")));
    IssuedSecret cookie = sessions.begin(identity, request.getRemoteAddr());
    limits.refundLogin(request, attempt);
    return lateFormPage.afterLogin(cookie, request, response);
  }

  private <T> T ask(Call<T> call) {
    OidcProvider provider = oidc.orElseThrow(() -> Refusal.notFound("No OIDC provider is set."));
    // A slow provider must not take up the threads that tokens and revocations need.
    if (!calls.tryAcquire()) {
      throw Refusal.tooManyRequests(
          "Too many logins wait for the OIDC provider.", Duration.ofSeconds(1));
    }
    try {
      return call.on(provider);
    } catch (IOException | GeneralException e) {
      audit.refusal("login_refused", "oidc_failed", Map.of("cause", e.toString()));
      throw Refusal.of(
          HttpStatus.BAD_GATEWAY,
          "server_error",
          "The OIDC provider cannot be reached, or its answer is not accepted. The server's log has the cause.");
    } finally {
      calls.release();
    }
  }
}
