package dev.propolis.as.internal.console;

import dev.propolis.as.internal.secrets.IssuedSecret;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.servlet.View;

/**
 * Shows a form that came too late, so that its sender can send it again. Nothing is sent unasked.
 */
@ConsoleController
record LateFormPage(LateForms forms) {
  private static final String PATH = "/console/account/unsent";

  /**
   * Gives the browser its new session, and sends it to the form that waits or to the first page.
   */
  View afterLogin(IssuedSecret cookie, HttpServletRequest request, HttpServletResponse response) {
    SecretCookie.SESSION.set(response, cookie);
    boolean restored =
        SecretCookie.SESSION.in(request).map(ended -> forms.restore(ended, cookie)).orElse(false);
    return new Redirect(restored ? PATH : OverviewPage.PATH);
  }

  @GetMapping(PATH)
  View show(@AuthenticationPrincipal Person person) {
    return forms
        .restoredTo(person)
        .<View>map(form -> new Page("unsent", "Your unsent form").with("unsent", form))
        .orElse(new Redirect(OverviewPage.PATH));
  }
}
