package dev.propolis.as;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Sends the console what a browser would, and what it would not. */
final class ConsoleVisitor {
  static final String SESSION = "__Host-propolis-session";

  private static final Pattern TOKEN = Pattern.compile("name=\"_csrf\" value=\"([^\"]+)\"");

  final Map<String, String> cookies = new HashMap<>();

  /** From the last page that had a form. */
  String token = "";

  private final Api api;

  ConsoleVisitor(Api api) {
    this.api = api;
  }

  Answer get(String path) {
    return send(api.request("/console" + path));
  }

  /** Sends names and values by turns, with the token. */
  Answer post(String path, String... fields) {
    StringBuilder form = new StringBuilder("_csrf=" + token);
    for (int i = 0; i < fields.length; i += 2) {
      form.append('&')
          .append(fields[i])
          .append('=')
          .append(URLEncoder.encode(fields[i + 1], UTF_8));
    }
    return postRaw(path, form.toString());
  }

  Answer postRaw(String path, String form) {
    return send(
        api.request("/console" + path)
            .header("Content-Type", Api.FORM)
            .POST(HttpRequest.BodyPublishers.ofString(form)));
  }

  Answer tryLogin(String name, String password) {
    get("/login").expect(200);
    return post("/login", "user", name, "password", password);
  }

  ConsoleVisitor logIn(String name, String password) {
    tryLogin(name, password).expect(303);
    get("/account").expect(200);
    return this;
  }

  /** Goes to the provider, and returns the path on which it sends the browser back. */
  String visit(TestOidcProvider provider) {
    URI back = provider.authorize(URI.create(get("/oidc/start").expect(303).header("Location")));
    assertThat(back.toString()).startsWith(Installation.ISSUER + "/console/oidc/callback?");
    return "/oidc/callback?" + back.getRawQuery();
  }

  boolean isLoggedIn() {
    Answer answer = get("/account");
    if (answer.status() != 200) {
      assertThat(answer.expect(303).header("Location")).isEqualTo("/console/login");
    }
    return answer.status() == 200;
  }

  /** Returns another visitor with the same cookies, who calls the given server. */
  ConsoleVisitor copyTo(Api other) {
    ConsoleVisitor copy = new ConsoleVisitor(other);
    copy.cookies.putAll(cookies);
    copy.token = token;
    return copy;
  }

  private Answer send(HttpRequest.Builder request) {
    if (!cookies.isEmpty()) {
      request.header(
          "Cookie",
          cookies.entrySet().stream()
              .map(each -> each.getKey() + "=" + each.getValue())
              .collect(Collectors.joining("; ")));
    }
    Answer answer = api.send(request);
    for (String header : answer.response().headers().allValues("Set-Cookie")) {
      assertThat(header).startsWith("__Host-").contains("; Secure", "; HttpOnly", "; SameSite=Lax");
      String[] pair = header.split("[=;]", 3);
      cookies.compute(pair[0], (name, old) -> pair[1].isEmpty() ? null : pair[1]);
    }
    TOKEN.matcher(answer.body()).results().findFirst().ifPresent(found -> token = found.group(1));
    return answer;
  }
}
