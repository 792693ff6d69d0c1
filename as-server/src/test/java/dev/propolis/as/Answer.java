package dev.propolis.as;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.as.Api.Login;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.Base64;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** An HTTP response, with the checks that most tests make. */
record Answer(HttpResponse<byte[]> response) {
  int status() {
    return response.statusCode();
  }

  String header(String name) {
    return response.headers().firstValue(name).orElse(null);
  }

  String body() {
    return new String(response.body(), UTF_8);
  }

  JsonNode json() {
    return JsonMapper.shared().readTree(response.body());
  }

  String text(String member) {
    return json().required(member).stringValue();
  }

  /** Returns the credentials in an answer of {@code /register} or {@code /secret}. */
  Login login() {
    return new Login(expect(201).text("client_id"), text("client_secret"));
  }

  byte[] bytes(String member) {
    return Base64.getUrlDecoder().decode(text(member));
  }

  /** Returns an instant, or null if the member is JSON's null. */
  Instant instant(String member) {
    return json().required(member).isNull() ? null : Instant.parse(text(member));
  }

  Answer expect(int status) {
    assertThat(status()).as(body()).isEqualTo(status);
    return this;
  }

  /** Checks a successful answer against JSON that is written with single quotes. */
  void expectJson(String expected) {
    assertThat(expect(200).json())
        .isEqualTo(JsonMapper.shared().readTree(expected.replace('\'', '"')));
  }

  /** Checks for an error of this kind, and returns its description. */
  String expectError(int status, String error) {
    expect(status);
    assertThat(header("Content-Type")).startsWith("application/json");
    assertThat(json().propertyNames()).containsExactly("error", "error_description");
    assertThat(text("error")).as(body()).isEqualTo(error);
    assertThat(text("error_description")).matches("[A-Z].*\\.");
    return text("error_description");
  }
}
