package dev.propolis.as.internal.activity;

import dev.propolis.adminapi.internal.ActivityApi.RefusalSource;
import dev.propolis.as.internal.audit.RefusalAudit;
import dev.propolis.as.internal.credentials.ClientLogin;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.http.WatchedResponse;
import dev.propolis.as.internal.policy.Client;
import dev.propolis.as.internal.policy.ClientStore;
import dev.propolis.protocol.internal.activity.ReportedRefusal;
import dev.propolis.protocol.internal.activity.ReportedText;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;

/**
 * Lists the requests of clients that this server has refused. It works after the answer, which
 * stays the same for an unknown name, a wrong secret and a revoked client.
 */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE + 1)
public final class ServerRefusals extends OncePerRequestFilter {
  private static final Logger LOG = LoggerFactory.getLogger(ServerRefusals.class);
  private static final String CLAIM = ServerRefusals.class.getName() + ".claim";

  /** A description quotes so what the caller has sent, which can be a secret in the wrong place. */
  private static final Pattern QUOTATION = Pattern.compile(" '.*'", Pattern.DOTALL);

  /** What a caller has shown for a name. */
  public enum Credential {
    SECRET("wrong_secret", "The secret is not this client's."),
    KEY("wrong_key", "The assertion is not signed by this client's key.");

    private final String reason;
    private final String cause;

    Credential(String reason, String cause) {
      this.reason = reason;
      this.cause = cause;
    }
  }

  /** {@code wrong} is what did not fit, if anything. */
  private record Claim(List<String> names, Optional<Credential> wrong) {}

  private record Verdict(String reason, String cause) {}

  private final ClientStore clients;
  private final RecentRefusals refusals;
  private final Clock clock;

  ServerRefusals(ClientStore clients, RecentRefusals refusals, Clock clock) {
    this.clients = clients;
    this.refusals = refusals;
    this.clock = clock;
  }

  /**
   * Runs a client's login, and notes whom the request claims to be from. {@code names} are the
   * readings of that claim.
   */
  public static Optional<ClientLogin> watch(
      HttpServletRequest request,
      List<String> names,
      Credential shown,
      Supplier<Optional<ClientLogin>> login) {
    // A login throws only once the credential has proved right.
    request.setAttribute(CLAIM, new Claim(names, Optional.empty()));
    Optional<ClientLogin> result = login.get();
    request.setAttribute(
        CLAIM,
        result
            .map(known -> new Claim(List.of(known.name()), Optional.empty()))
            .orElse(new Claim(names, Optional.of(shown))));
    return result;
  }

  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws ServletException, IOException {
    chain.doFilter(request, response);
    Optional<Refusal> refusal = WatchedResponse.refusalIn(response);
    if (refusal.isPresent()
        && request.getAttribute(CLAIM) instanceof Claim claim
        && !request.getRequestURI().equals(ReportedRefusal.CLIENT_PATH)) {
      try {
        note(request, claim, refusal.get());
      } catch (RuntimeException e) {
        LOG.debug("A refusal is missing from the list, since the database fails", e);
      }
    }
  }

  private void note(HttpServletRequest request, Claim claim, Refusal refusal) {
    // Only a registered name is kept: any other could be a secret, and there is no end of them.
    Optional<Client> client =
        claim.names().stream().flatMap(name -> clients.find(name).stream()).findFirst();
    Verdict verdict =
        claim
            .wrong()
            .map(shown -> verdictOn(shown, claim, client))
            .orElseGet(
                () ->
                    new Verdict(
                        refusal.code(),
                        QUOTATION
                            .matcher(String.valueOf(refusal.getMessage()))
                            .replaceAll(" '...'")));
    String name = client.map(Client::name).orElse("");
    if (claim.wrong().isPresent()) {
      RefusalAudit.noteFailedLogin(request, client.map(Client::name), verdict.reason());
    }
    Instant now = clock.instant();
    String event = request.getRequestURI().equals("/token") ? "token_refused" : "request_refused";
    refusals.note(
        new NotedRefusal(
            RefusalSource.SERVER,
            "",
            name,
            ReportedText.of(request.getRemoteAddr()),
            new ReportedRefusal(event, name, "", "", verdict.reason(), verdict.cause(), 1, now)),
        now);
  }

  private static Verdict verdictOn(Credential shown, Claim claim, Optional<Client> client) {
    if (claim.names().isEmpty()) {
      return new Verdict(
          "no_credentials", "The request has no valid name with a secret or an assertion.");
    } else if (client.isEmpty()) {
      return new Verdict("unknown_client", "No client has the name that was given.");
    } else if (client.get().retired()) {
      return new Verdict("client_retired", "The client is retired.");
    } else if (client.get().revoked()) {
      return new Verdict("client_revoked", "The client is revoked.");
    }
    return new Verdict(shown.reason, shown.cause);
  }
}
