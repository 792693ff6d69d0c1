package dev.propolis.tools.internal.admin;

import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.grant.TeeKind;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tls.internal.pem.PemTrust;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Json;
import dev.propolis.tools.internal.common.SmallFiles;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The authorization server's admin API. A refusal becomes an exception with the server's words. */
public final class AdminApi {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final int MAX_TOKEN_FILE_SIZE = 4096;

  private final HttpsUrl url;
  private final HttpClient http;
  private final String authorization;

  private AdminApi(HttpsUrl url, StackFolder folder, Path tokenFile)
      throws IOException, CommandException {
    this.url = url;
    http =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .sslContext(PemTrust.context(PemTrust.trustManagers(folder.caFile())))
            .connectTimeout(TIMEOUT)
            .build();
    authorization = "Bearer " + readToken(tokenFile);
  }

  public static AdminApi at(String url, StackFolder folder) throws IOException, CommandException {
    return at(url, folder, folder.adminToken());
  }

  public static AdminApi at(String url, StackFolder folder, Path tokenFile)
      throws IOException, CommandException {
    try {
      return new AdminApi(HttpsUrl.parse(url), folder, tokenFile);
    } catch (FormatException e) {
      throw new CommandException("the authorization server's URL is not valid: " + e.getMessage());
    }
  }

  public boolean isUp() {
    try {
      return !rootKey().isEmpty();
    } catch (CommandException e) {
      return false;
    }
  }

  public String rootKey() throws CommandException {
    return call("GET", "/root", null).text("root_key");
  }

  public Json registerBroker(String audience) throws CommandException {
    return call("POST", "/brokers", Map.of("audience", audience));
  }

  public Optional<RelayIdentity> enrolledRelay(String audience) throws CommandException {
    Optional<Json> tee = call("GET", "/brokers/" + audience, null).optionalObject("tee");
    if (tee.isEmpty()) {
      return Optional.empty();
    }
    TeeKind backEnd =
        TeeKind.ofLabel(tee.get().text("back_end"))
            .orElseThrow(() -> new CommandException("the enrolled back end is not known"));
    return Optional.of(new RelayIdentity(Printable.of(tee.get().text("public_key")), backEnd));
  }

  /** The server refuses this if another relay is enrolled. */
  public void enrolRelay(String audience, RelayIdentity relay) throws CommandException {
    putRelay(audience, relay, /* replace= */ false, /* device= */ false);
  }

  public void replaceRelay(String audience, RelayIdentity relay) throws CommandException {
    putRelay(audience, relay, /* replace= */ true, /* device= */ false);
  }

  public void replaceDevice(String audience, RelayIdentity relay) throws CommandException {
    putRelay(audience, relay, /* replace= */ true, /* device= */ true);
  }

  private void putRelay(String audience, RelayIdentity relay, boolean replace, boolean device)
      throws CommandException {
    call(
        "PUT",
        "/brokers/" + audience + "/tee",
        Map.of(
            "public_key",
            relay.publicKey(),
            "back_end",
            relay.backEnd().label(),
            "replace",
            replace,
            "replace_device",
            device));
  }

  /** Returns the key of the broker's pinned device. */
  public Optional<String> pinnedDevice(String audience) throws CommandException {
    Optional<Json> device = call("GET", "/brokers/" + audience, null).optionalObject("device");
    return device.isEmpty()
        ? Optional.empty()
        : Optional.of(Printable.of(device.get().text("public_key")));
  }

  /** Whether the broker's latest endorsement is by another TEE than the one that is trusted. */
  public boolean reportsAnotherDevice(String audience) throws CommandException {
    Optional<Json> reported = call("GET", "/brokers/" + audience, null).optionalObject("reported");
    return reported.isPresent() && reported.get().flag("other_device");
  }

  public Optional<String> enrolledStreamKey(String audience) throws CommandException {
    return call("GET", "/brokers/" + audience, null).optionalText("stream_key").map(Printable::of);
  }

  public void enrolStreamKey(String audience, String key, boolean replace) throws CommandException {
    call(
        "PUT",
        "/brokers/" + audience + "/stream-key",
        Map.of("public_key", key, "replace", replace));
  }

  public void registerTlsKey(String audience, String certificatePem) throws CommandException {
    call("PUT", "/brokers/" + audience + "/tls-key", Map.of("certificate", certificatePem));
  }

  /** Returns the new client's secret, which the server does not keep. */
  public String addClient(String name, List<String> publish, List<String> subscribe)
      throws CommandException {
    return call(
            "POST", "/clients", Map.of("name", name, "publish", publish, "subscribe", subscribe))
        .text("secret");
  }

  public Json revokeClient(String name) throws CommandException {
    return call("POST", "/clients/" + name + "/revoke", null);
  }

  public Json retireClient(String name) throws CommandException {
    return call("POST", "/clients/" + name + "/retire", null);
  }

  public Json protect(String filter, ProtectionLevel level, boolean unsigned)
      throws CommandException {
    return call(
        "PUT",
        "/protections",
        Map.of("filter", filter, "level", level.label(), "unsigned", unsigned));
  }

  /** Calls a route under {@code /admin/v1}. The caller has checked every name in the path. */
  public Json call(String method, String path, @Nullable Map<String, ?> body)
      throws CommandException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(url.endpoint("/admin/v1" + path))
            .timeout(TIMEOUT)
            .header("Authorization", authorization);
    if (body == null) {
      request.method(method, HttpRequest.BodyPublishers.noBody());
    } else {
      request
          .header("Content-Type", "application/json")
          .method(method, HttpRequest.BodyPublishers.ofString(Json.write(body)));
    }
    try {
      HttpResponse<String> response =
          http.send(request.build(), HttpResponse.BodyHandlers.ofString());
      Json answer =
          Json.parse(
              response.body(),
              "the authorization server's answer (HTTP " + response.statusCode() + ")");
      if (response.statusCode() / 100 != 2) {
        throw new CommandException(
            Printable.of(
                answer.optionalText("error_description").orElse("HTTP " + response.statusCode())));
      }
      return answer;
    } catch (IOException e) {
      throw new CommandException(
          "cannot reach "
              + url
              + " ("
              + Causes.describe(e)
              + "); is the authorization server running?");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CommandException("interrupted");
    }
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
