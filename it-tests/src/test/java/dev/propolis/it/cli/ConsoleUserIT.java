package dev.propolis.it.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import java.net.CookieManager;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedStack.class)
class ConsoleUserIT {
  @Test
  void userFromTheCommandLineLogsInToThePackagedConsoleUntilRemoved(TestStack stack)
      throws Exception {
    String password =
        stack.admin("user", "add", "console-user", "--administrator").stdout().strip();
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(null, stack.trust(), null);
    HttpClient http =
        HttpClient.newBuilder()
            .sslContext(tls)
            .proxy(HttpClient.Builder.NO_PROXY)
            .cookieHandler(new CookieManager())
            .followRedirects(HttpClient.Redirect.NORMAL)
            .build();
    HttpRequest.Builder login =
        HttpRequest.newBuilder(URI.create(stack.get("as_url") + "/console/login"));
    HttpRequest show = login.build();
    String token =
        http.send(show, BodyHandlers.ofString())
            .body()
            .replaceFirst("(?s).*name=\"_csrf\" value=\"([^\"]+)\".*", "$1");

    login
        .header("Content-Type", "application/x-www-form-urlencoded")
        .POST(
            HttpRequest.BodyPublishers.ofString(
                "user=console-user&password="
                    + password
                    + "&_csrf="
                    + URLEncoder.encode(token, UTF_8)));

    assertThat(http.send(login.build(), BodyHandlers.ofString()).body())
        .contains("Overview", "A development TEE protects nothing");
    assertThat(stack.admin("user", "list").stdout()).contains("console-user: administrator");
    stack.admin("user", "remove", "console-user").succeeded();
    assertThat(http.send(show, BodyHandlers.ofString()).body())
        .contains("Password")
        .doesNotContain("Overview");
  }
}
