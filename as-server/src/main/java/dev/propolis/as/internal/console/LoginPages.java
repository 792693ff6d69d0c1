package dev.propolis.as.internal.console;

import dev.propolis.as.internal.accounts.Account;
import dev.propolis.as.internal.accounts.Accounts;
import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.limits.RateLimits;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Map;
import java.util.Optional;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.servlet.View;

/** Logging in with a password, changing it, and logging out. */
@ConsoleController
record LoginPages(
    Accounts accounts,
    Sessions sessions,
    ConsoleSettings settings,
    RateLimits limits,
    AuditLog audit,
    LateForms lateForms,
    LateFormPage lateFormPage) {
  static final String LOGIN = "/console/login";

  @GetMapping(LOGIN)
  View showLogin(HttpServletRequest request, HttpServletResponse response) {
    CsrfTokens.prepareLogin(request, response);
    return SessionFilter.person().isPresent()
        ? new Redirect(OverviewPage.PATH)
        : loginPage()
            .with("kept", SecretCookie.SESSION.in(request).filter(lateForms::isKept).isPresent());
  }

  @PostMapping(LOGIN)
  View logIn(
      @RequestAttribute Form form, HttpServletRequest request, HttpServletResponse response) {
    return form.attempt(
        this::loginPage,
        () -> {
          Account account = check(request, form.text("user"), form.exact("password"));
          return lateFormPage.afterLogin(
              sessions.begin(account, request.getRemoteAddr(), Optional.empty()),
              request,
              response);
        });
  }

  @PostMapping("/console/logout")
  View logOut(@AuthenticationPrincipal Person person, HttpServletResponse response) {
    sessions.end(person);
    SecretCookie.SESSION.clear(response);
    return new Redirect(LOGIN);
  }

  @GetMapping("/console/account")
  Page showAccount() {
    return new Page("account", "Your account");
  }

  @PostMapping("/console/account/password")
  View changePassword(
      @AuthenticationPrincipal Person person,
      @RequestAttribute Form form,
      HttpServletRequest request,
      HttpServletResponse response) {
    return form.attempt(
        this::showAccount,
        () -> {
          String name =
              person
                  .session()
                  .account()
                  .orElseThrow(
                      () -> Refusal.forbidden("Your password is with your OIDC provider."));
          if (!form.exact("new").equals(form.exact("again"))) {
            throw Refusal.invalidRequest("The two new passwords differ.");
          }
          Account changed =
              accounts.changePassword(
                  check(request, name, form.exact("password")), form.exact("new"));
          SecretCookie.SESSION.set(
              response,
              sessions.begin(
                  changed,
                  request.getRemoteAddr(),
                  Optional.of("Changed your password, and ended your other sessions.")));
          return new Redirect("/console/account");
        });
  }

  @PostMapping("/console/account/owner")
  View actAs(@AuthenticationPrincipal Person person, @RequestAttribute Form form) {
    sessions.actAs(person, form.text("owner"));
    return new Redirect(RulePages.PATH);
  }

  private Page loginPage() {
    return new Page("login", "Log in")
        .with("local", settings.localLogin())
        .with("oidc", settings.oidc().isPresent());
  }

  private Account check(HttpServletRequest request, String name, String password) {
    if (!settings.localLogin()) {
      throw Refusal.forbidden("This console takes no passwords.");
    }
    limits.chargeLogin(request, name);
    Optional<Account> account = accounts.byPassword(name, password);
    if (account.isEmpty()) {
      // What was typed as a name may be a password, so only a real account's is logged.
      String known =
          accounts.all().stream().map(Account::name).filter(name::equals).findFirst().orElse("");
      audit.refusal(
          "login_refused",
          "wrong_password",
          Map.of("user", known, "address", request.getRemoteAddr()));
      throw Refusal.forbidden("The name and password are not accepted.");
    }
    limits.refundLogin(request, name);
    return account.get();
  }
}
