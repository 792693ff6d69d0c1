package dev.propolis.tools.internal.admin;

import dev.propolis.adminapi.internal.AdminJson;
import dev.propolis.adminapi.internal.CommonApi.Failure;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tls.internal.pem.PemTrust;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.SmallFiles;
import dev.propolis.tools.internal.common.Unreachable;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** Calls the admin API's routes. A refusal becomes an exception with the server's words. */
public final class AdminHttp {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final int MAX_TOKEN_FILE_SIZE = 4096;

  private final HttpsUrl url;
  private final Path caFile;
  private final HttpClient http;
  private final String authorization;
  private final Duration timeout;

  AdminHttp(HttpsUrl url, Path caFile, Path tokenFile) throws IOException, CommandException {
    this.url = url;
    this.caFile = caFile;
    http = PemTrust.httpClient(caFile, TIMEOUT);
    authorization = "Bearer " + readToken(tokenFile);
    timeout = TIMEOUT;
  }

  private AdminHttp(AdminHttp other, Duration timeout) {
    url = other.url;
    caFile = other.caFile;
    http = other.http;
    authorization = other.authorization;
    this.timeout = timeout;
  }

  /** For a call whose work grows with the number of clients. */
  AdminHttp patient() {
    return new AdminHttp(this, Duration.ofMinutes(10));
  }

  <T> T get(String path, Class<T> answer) throws CommandException {
    return call("GET", path, null, answer);
  }

  <T> T post(String path, @Nullable Record body, Class<T> answer) throws CommandException {
    return call("POST", path, body, answer);
  }

  <T> T put(String path, @Nullable Record body, Class<T> answer) throws CommandException {
    return call("PUT", path, body, answer);
  }

  <T> T delete(String path, Class<T> answer) throws CommandException {
    return call("DELETE", path, null, answer);
  }

  /** The caller has checked every name in the path. */
  private <T> T call(String method, String path, @Nullable Record body, Class<T> answer)
      throws CommandException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(url.endpoint(AdminJson.BASE_PATH + path))
            .timeout(timeout)
            .header("Authorization", authorization);
    if (body == null) {
      request.method(method, BodyPublishers.noBody());
    } else {
      request
          .header("Content-Type", "application/json")
          .method(method, BodyPublishers.ofString(AdminJson.MAPPER.writeValueAsString(body)));
    }
    try {
      HttpResponse<String> response = http.send(request.build(), BodyHandlers.ofString());
      if (response.statusCode() / 100 != 2) {
        throw new CommandException(Printable.of(read(response, Failure.class).errorDescription()));
      }
      return read(response, answer);
    } catch (IOException e) {
      throw Unreachable.because(e, url, caFile);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CommandException("interrupted");
    }
  }

  private static <T> T read(HttpResponse<String> response, Class<T> type) throws CommandException {
    try {
      T answer = AdminJson.MAPPER.readValue(response.body(), type);
      if (answer != null) {
        return answer;
      }
    } catch (JacksonException e) {
      // Reported below, without the parser's quotation, which could hold a secret.
    }
    throw new CommandException(
        "the authorization server's answer (HTTP " + response.statusCode() + ") is not valid");
  }

  private static String readToken(Path file) throws IOException, CommandException {
    String token = SmallFiles.read(file, MAX_TOKEN_FILE_SIZE).strip();
    // The HTTP client would quote a header that it refuses.
    if (!token.matches("[ -~]+")) {
      throw new CommandException(file + " must hold a token: one line of printable ASCII");
    }
    return token;
  }
}
