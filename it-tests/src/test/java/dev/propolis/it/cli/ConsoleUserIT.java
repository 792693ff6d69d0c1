package dev.propolis.it.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.support.Command;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import java.net.CookieManager;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedStack.class)
class ConsoleUserIT {
  @Test
  void userFromTheCommandLineLogsInToThePackagedConsoleUntilRemoved(
      TestStack stack, @TempDir Path folder) throws Exception {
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
    publishWithOnlyWhatTheConsoleGives(stack, http, folder);
    assertThat(stack.admin("user", "list").stdout()).contains("console-user: administrator");
    stack.admin("user", "remove", "console-user").succeeded();
    assertThat(http.send(show, BodyHandlers.ofString()).body())
        .contains("Password")
        .doesNotContain("Overview");
  }

  private static void publishWithOnlyWhatTheConsoleGives(
      TestStack stack, HttpClient http, Path folder) throws Exception {
    String console = stack.get("as_url") + "/console";
    stack.admin("role", "add", "console-senders").succeeded();
    stack.api(
        "POST",
        "/roles/console-senders/rules",
        "effect",
        "allow",
        "action",
        "pub",
        "filter",
        "console/#");
    stack.admin("topic", "protect", "console/sealed", "sealed").succeeded();
    Path added =
        download(
            http,
            console + "/clients",
            "name=console-added&publish=console/%23",
            folder.resolve("added.properties"));
    Path enrolled =
        download(
            http,
            console + "/enrolment",
            "name=console-enrolled&roles=console-senders",
            folder.resolve("enrolled.properties"));

    for (Path file : List.of(added, enrolled)) {
      Command.run("pub", "--config", file, "-t", "console/sealed", "-m", "x", "-q", "1")
          .succeeded();
    }

    Files.writeString(
        added, Files.readString(added).replace("development=true", "development=false"));
    Command.run("pub", "--config", added, "-t", "console/plain", "-m", "x", "-q", "1").succeeded();
    assertThat(stack.admin("topic", "protect", "console/plain", "sealed", "--dry-run").stdout())
        .contains("console-added: its broker has a development TEE")
        .doesNotContain("console-enrolled");
  }

  /** Sends a page's form, and saves the file that the answer offers. */
  private static Path download(HttpClient http, String url, String fields, Path file)
      throws Exception {
    HttpRequest.Builder page = HttpRequest.newBuilder(URI.create(url));
    String token =
        http.send(page.build(), BodyHandlers.ofString())
            .body()
            .replaceFirst("(?s).*name=\"_csrf\" value=\"([^\"]+)\".*", "$1");
    page.header("Content-Type", "application/x-www-form-urlencoded")
        .POST(
            HttpRequest.BodyPublishers.ofString(
                fields + "&_csrf=" + URLEncoder.encode(token, UTF_8)));
    String content =
        http.send(page.build(), BodyHandlers.ofString())
            .body()
            .replaceFirst("(?s).*;base64,([^\"]+)\".*", "$1");
    return Files.write(file, Base64.getDecoder().decode(content));
  }
}
