package dev.propolis.as.internal.console;

import dev.propolis.as.internal.settings.BadSettingException;
import java.util.Optional;
import org.springframework.core.env.Environment;

/** The {@code propolis.console.*} settings. */
record ConsoleSettings(boolean localLogin, Optional<OidcSettings> oidc) {
  private static final String LOCAL_LOGIN = "propolis.console.local-login";

  static ConsoleSettings read(Environment environment, String serverIssuer) {
    Optional<OidcSettings> oidc = OidcSettings.read(environment, serverIssuer);
    String localLogin = environment.getProperty(LOCAL_LOGIN, "true").strip();
    if (!localLogin.matches("true|false")) {
      throw new BadSettingException(LOCAL_LOGIN, "must be true or false");
    }
    if (localLogin.equals("false") && oidc.isEmpty()) {
      throw new BadSettingException(
          LOCAL_LOGIN, "is false and no OIDC provider is set, so nobody could log in");
    }
    return new ConsoleSettings(localLogin.equals("true"), oidc);
  }
}
