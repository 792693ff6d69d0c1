package dev.propolis.client.internal.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.client.PropolisException;
import dev.propolis.client.PropolisException.Kind;
import dev.propolis.client.internal.credentials.ServerTime;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.protocol.internal.wire.JsonMembers;
import dev.propolis.protocol.internal.wire.Printable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URL;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateNotYetValidException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/** HTTPS exchanges with the authorization server. Each blocks, and fails with our exception. */
public final class AuthorizationServer {
  private static final int MAX_RESPONSE_SIZE = 512 * 1024;

  /** The JDK would keep 20,480 for a day, and a proxy makes one for every few logins. */
  private static final int TLS_SESSIONS_KEPT = 32;

  private final HttpsUrl url;
  private final ServerTrust trust;
  private final HttpSettings settings;
  private final ServerClock clock;
  private final SSLSocketFactory sockets;

  /** What the server has answered. */
  public static final class Answer {
    final int status;
    final ServerTime.Receipt receipt;
    final String body;

    private Answer(int status, String body, ServerTime.Receipt receipt) {
      this.status = status;
      this.body = body;
      this.receipt = receipt;
    }
  }

  public AuthorizationServer(
      HttpsUrl url, ServerTrust trust, HttpSettings settings, ServerClock clock) {
    this.settings = settings;
    this.url = url;
    this.trust = trust;
    this.clock = clock;
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(settings.keys().toArray(KeyManager[]::new), new TrustManager[] {trust}, null);
      context.getClientSessionContext().setSessionCacheSize(TLS_SESSIONS_KEPT);
      sockets = context.getSocketFactory();
    } catch (GeneralSecurityException e) {
      throw new PropolisException(Kind.INVALID, "this JVM has no TLS", e);
    }
  }

  public HttpsUrl url() {
    return url;
  }

  /** Returns what the server says of itself at a path that anyone may read. */
  public JsonMembers describe(String path) {
    return read(exchange(path, Map.of(), null), "to describe itself", json -> json);
  }

  /** Returns the server's time, asking for it if need be. */
  public Instant now() {
    if (clock.now().isEmpty()) {
      // The answer does not matter, only its Date header.
      describe("/.well-known/oauth-authorization-server");
    }
    return clock.now().orElseThrow(() -> unusable("it has no Date header"));
  }

  public Answer post(
      String path, String mediaType, Optional<String> authorization, Map<String, Object> body) {
    // No secret goes to a server whose certificate has yet to be held against a date.
    if (trust.needsServerTime()) {
      now();
    }
    Map<String, String> headers = new HashMap<>(Map.of("Content-Type", mediaType));
    authorization.ifPresent(value -> headers.put("Authorization", value));
    return exchange(path, headers, JSONObjectUtils.toJSONString(body).getBytes(UTF_8));
  }

  /**
   * Reads an answer that is a success, and throws if it is none.
   *
   * @param refused completes "the authorization server refuses"
   */
  public <T> T read(Answer answer, String refused, JsonMembers.Reader<T> reader) {
    if (answer.status == 400 || answer.status == 401) {
      throw new PropolisException(
          Kind.TOKEN_REFUSED,
          "the authorization server refuses " + refused + " (" + errorOf(answer) + ")",
          null);
    } else if (answer.status == 403) {
      // A suspension can end at any time, so the client must go on asking.
      throw new PropolisException(
          Kind.SERVER_UNAVAILABLE,
          "the authorization server refuses " + refused + " for now (" + errorOf(answer) + ")",
          new Suspension());
    } else if (answer.status != 200 && answer.status != 201) {
      throw unusable(errorOf(answer));
    }
    try {
      return reader.read(JsonMembers.parse(answer.body, "answer"));
    } catch (FormatException e) {
      throw unusable(String.valueOf(e.getMessage()));
    }
  }

  private Answer exchange(String path, Map<String, String> headers, byte @Nullable [] body) {
    try {
      // Unlike java.net.http, this keeps no thread for each client.
      URL target = url.endpoint(path).toURL();
      HttpsURLConnection http =
          (HttpsURLConnection)
              (settings.proxy() == null
                  ? target.openConnection()
                  : target.openConnection(settings.proxy()));
      prepare(http);
      headers.forEach(http::setRequestProperty);
      http.setRequestMethod(body == null ? "GET" : "POST");
      http.setDoOutput(body != null);
      http.connect();
      X509Certificate[] chain =
          Stream.of(http.getServerCertificates())
              .map(X509Certificate.class::cast)
              .toArray(X509Certificate[]::new);
      long sentAtNanos = System.nanoTime();
      if (body != null) {
        try (OutputStream output = http.getOutputStream()) {
          output.write(body);
        }
      }
      int status = http.getResponseCode();
      ServerTime.Receipt receipt = ServerTime.Receipt.now(sentAtNanos);
      String text = textOf(status >= 400 ? http.getErrorStream() : http.getInputStream());
      if (http.getDate() != 0) {
        setClock(Instant.ofEpochMilli(http.getDate()), receipt, chain);
      }
      return new Answer(status, text, receipt);
    } catch (IOException | CertificateException e) {
      throw new PropolisException(
          Kind.SERVER_UNAVAILABLE,
          "cannot get a token from " + url + ": " + Causes.describe(e) + adviceOn(e),
          e);
    }
  }

  private void setClock(Instant told, ServerTime.Receipt receipt, X509Certificate[] chain)
      throws CertificateException {
    if (trust.needsServerTime()) {
      trust.checkAt(told, chain);
    }
    clock.set(new ServerTime(told, receipt));
  }

  private void prepare(HttpsURLConnection http) {
    http.setSSLSocketFactory(sockets);
    // The JDK asks this only after its own check of the name has failed. A lenient default that
    // other code in the JVM has installed must not overrule that.
    http.setHostnameVerifier((host, session) -> false);
    http.setInstanceFollowRedirects(false);
    http.setUseCaches(false);
    http.setConnectTimeout((int) settings.timeout().toMillis());
    http.setReadTimeout((int) settings.timeout().toMillis());
    http.setRequestProperty("Accept", "application/ace+json, application/json");
  }

  private String adviceOn(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof CertificateNotYetValidException && !trust.needsServerTime()) {
        return "; its certificate is not yet valid at "
            + Instant.now()
            + ", so set this device's clock, or tls.time=as";
      }
    }
    return "";
  }

  private PropolisException unusable(String cause) {
    return new PropolisException(
        Kind.SERVER_UNAVAILABLE, "the answer from " + url + " is of no use: " + cause, null);
  }

  private static String errorOf(Answer answer) {
    String status = "HTTP " + answer.status;
    try {
      JsonMembers error = JsonMembers.parse(answer.body, "error");
      return Printable.of(
          error.text("error") + ": " + error.optionalText("error_description").orElse(status));
    } catch (FormatException e) {
      // Not an OAuth error, such as a proxy's page: the status is all that there is to say.
      return status;
    }
  }

  private static String textOf(@Nullable InputStream stream) throws IOException {
    try (InputStream body = requireNonNullElse(stream, InputStream.nullInputStream())) {
      return new String(body.readNBytes(MAX_RESPONSE_SIZE), UTF_8);
    }
  }
}
