package dev.propolis.as.internal.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.as.internal.settings.BadSettingException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;

class ConsoleSettingsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "oidc.issuer, http://idp.example", "oidc.issuer, ''", "oidc.client-id, ''",
        "oidc.client-secret-file, the-secret-itself",
    "oidc.ca-file, absent.pem", "oidc.ca-file, ''", "oidc.console-url, http://as.example",
        "oidc.administrator-groups, ' , '",
    "oidc.owner-groups, cardiology", "oidc.owner-groups, cardiology=", "local-login, maybe"
  })
  void badSettingIsNamed(String name, String value) throws IOException {
    Map<String, Object> settings =
        new HashMap<>(
            Map.of(
                "propolis.console.oidc.issuer", "https://idp.example",
                "propolis.console.oidc.client-id", "console",
                "propolis.console.oidc.client-secret-file",
                    Files.writeString(folder.resolve("secret"), "s3cret").toString(),
                "propolis.console.oidc.administrator-groups", "admins"));
    assertThat(read(settings).oidc().orElseThrow().redirectUri())
        .hasToString("https://as.example/console/oidc/callback");

    settings.put("propolis.console." + name, value);

    assertThatThrownBy(() -> read(settings))
        .isInstanceOf(BadSettingException.class)
        .hasMessageContaining("propolis.console." + name)
        .hasMessageNotContaining("the-secret-itself");
  }

  @Test
  void consoleNeedsAWayToLogIn() {
    assertThatThrownBy(() -> read(Map.of("propolis.console.local-login", "false")))
        .hasMessageContaining("nobody could log in");
  }

  private static ConsoleSettings read(Map<String, Object> settings) {
    StandardEnvironment environment = new StandardEnvironment();
    environment.getPropertySources().addFirst(new MapPropertySource("test", settings));
    return ConsoleSettings.read(environment, "https://as.example");
  }
}
