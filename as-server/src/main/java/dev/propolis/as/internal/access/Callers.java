package dev.propolis.as.internal.access;

import dev.propolis.as.internal.activity.ServerRefusals;
import dev.propolis.as.internal.brokers.BrokerStore;
import dev.propolis.as.internal.credentials.ClientAssertions;
import dev.propolis.as.internal.credentials.ClientLogin;
import dev.propolis.as.internal.credentials.ClientLogins;
import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.limits.RateLimits;
import dev.propolis.as.internal.policy.Authority;
import dev.propolis.as.internal.policy.ResourceOwnerStore;
import dev.propolis.as.internal.registration.Registrant;
import dev.propolis.as.internal.registration.Registrations;
import dev.propolis.as.internal.secrets.SecretHash;
import dev.propolis.as.internal.settings.Settings;
import jakarta.servlet.http.HttpServletRequest;
import java.security.Principal;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** One {@link Authenticator} for each kind of caller. */
@Component
final class Callers {
  /** A broker, whose name is its audience. */
  record BrokerLogin(String audience) implements Principal {
    @Override
    public String getName() {
      return audience;
    }
  }

  private final ClientLogins logins;
  private final ClientAssertions assertions;
  private final BrokerStore brokers;
  private final ResourceOwnerStore owners;
  private final Registrations registrations;
  private final SecretHash adminToken;
  private final RateLimits limits;

  Callers(
      ClientLogins logins,
      ClientAssertions assertions,
      BrokerStore brokers,
      ResourceOwnerStore owners,
      Registrations registrations,
      Settings settings,
      RateLimits limits) {
    this.logins = logins;
    this.assertions = assertions;
    this.brokers = brokers;
    this.owners = owners;
    this.registrations = registrations;
    adminToken = settings.adminToken();
    this.limits = limits;
  }

  Optional<ClientLogin> clientWithSecret(HttpServletRequest request) {
    return ServerRefusals.watch(
        request,
        AuthorizationHeader.basic(request).stream().map(AuthorizationHeader.Basic::name).toList(),
        ServerRefusals.Credential.SECRET,
        () -> bySecret(request).map(logins::unlessSuspended));
  }

  private Optional<ClientLogin> bySecret(HttpServletRequest request) {
    Optional<ClientLogin> login =
        AuthorizationHeader.basic(request).stream()
            .flatMap(basic -> logins.bySecret(basic.name(), basic.secret()).stream())
            .findFirst();
    login.map(ClientLogin::getName).ifPresent(limits::chargeClient);
    return login;
  }

  /** An assertion is in the body, so here alone a stranger's body is read, within its bound. */
  Optional<ClientLogin> client(HttpServletRequest request) {
    if (AuthorizationHeader.isAbsent(request)) {
      Optional<Body> body = readableBody(request);
      return ServerRefusals.watch(
          request,
          body.flatMap(ClientAssertions::claimedName).stream().toList(),
          ServerRefusals.Credential.KEY,
          () -> body.flatMap(assertions::authenticate).map(logins::unlessSuspended));
    }
    Optional<ClientLogin> login = clientWithSecret(request);
    // RFC 6749 section 2.3.
    if (login.isPresent() && Body.of(request).parameters().has(ClientAssertions.PARAMETER)) {
      throw Refusal.invalidRequest("A request takes a secret or an assertion, not both.");
    }
    return login;
  }

  Optional<Principal> broker(HttpServletRequest request) {
    return AuthorizationHeader.basic(request).stream()
        .filter(basic -> SecretHash.matches(brokers.secret(basic.name()), basic.secret()))
        .findFirst()
        .map(basic -> new BrokerLogin(basic.name()));
  }

  Optional<Principal> brokerOrClient(HttpServletRequest request) {
    return broker(request).or(() -> bySecret(request));
  }

  Optional<Authority> authority(HttpServletRequest request) {
    return AuthorizationHeader.bearer(request)
        .flatMap(
            token ->
                adminToken.matches(token)
                    ? Optional.of(new Authority.Administrator())
                    : owners.byToken(token));
  }

  /** A bad code is refused even where none is needed: its sender expects what it would give. */
  Optional<Registrant> registrant(HttpServletRequest request) {
    Optional<Registrant> registrant =
        AuthorizationHeader.isAbsent(request)
            ? registrations.withoutCode()
            : AuthorizationHeader.bearer(request).flatMap(registrations::withCode);
    registrant.ifPresent(
        known ->
            known
                .code()
                .ifPresentOrElse(limits::chargeCode, () -> limits.chargeOpenRegistration(request)));
    return registrant;
  }

  private static Optional<Body> readableBody(HttpServletRequest request) {
    try {
      return Optional.of(Body.of(request));
    } catch (Refusal unreadable) {
      return Optional.empty();
    }
  }
}
