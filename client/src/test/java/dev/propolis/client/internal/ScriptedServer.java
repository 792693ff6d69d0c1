package dev.propolis.client.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.client.internal.support.Threads;
import dev.propolis.protocol.internal.ace.Jwks;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.CertifiedSigner;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.KeyClaim;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.wire.Base64Url;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.net.ssl.SSLSocket;

/** An authorization server whose time and answers a test chooses. It checks no credentials. */
public final class ScriptedServer extends TlsListener {
  /** The path and JSON body of each POST: the requests that carry secrets. */
  public final List<Map.Entry<String, Map<String, Object>>> posts = new CopyOnWriteArrayList<>();

  public volatile Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
  public volatile Policy policy = new Policy(List.of(), List.of(), List.of());
  public volatile String issuer = url();

  /** Unless it is empty, the URL that every request is redirected to. */
  public volatile String movedTo = "";

  /** Answers a GET, by its path and query. */
  public volatile Function<String, Map<String, Object>> pages = path -> Map.of("issuer", issuer);

  /** Edits each answer to a POST. */
  public volatile Consumer<Map<String, Object>> tampering = answer -> {};

  public ScriptedServer(TestCa.Identity identity) throws Exception {
    super(identity, null);
  }

  /** A client asks for the server's proof in the middle of another handshake. */
  @Override
  Executor executor() {
    return Threads.POOL;
  }

  public String url() {
    return "https://" + TestCa.LOOPBACK + ":" + port();
  }

  @Override
  protected void serve(SSLSocket socket) throws Exception {
    BufferedReader input =
        new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
    String path = input.readLine().split(" ", -1)[1];
    int length = 0;
    for (String header = input.readLine(); !header.isEmpty(); header = input.readLine()) {
      if (header.startsWith("Content-Length: ")) {
        length = Integer.parseInt(header.substring(header.indexOf(' ') + 1));
      }
    }
    StringBuilder body = new StringBuilder();
    while (body.length() < length) {
      body.append((char) input.read());
    }
    if (!movedTo.isEmpty()) {
      socket
          .getOutputStream()
          .write(
              "HTTP/1.1 307 Moved\r\nLocation: %s\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"
                  .formatted(movedTo + path)
                  .getBytes(ISO_8859_1));
      return;
    }
    String answer =
        JSONObjectUtils.toJSONString(
            length == 0 ? pages.apply(path) : answer(path, JSONObjectUtils.parse(body.toString())));
    String date = DateTimeFormatter.RFC_1123_DATE_TIME.format(now.atOffset(ZoneOffset.UTC));
    socket
        .getOutputStream()
        .write(
            "HTTP/1.1 200 OK\r\nDate: %s\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s"
                .formatted(date, answer.length(), answer)
                .getBytes(ISO_8859_1));
  }

  private Map<String, Object> answer(String path, Map<String, Object> request) throws Exception {
    posts.add(Map.entry(path, request));
    Map<String, Object> answer =
        new HashMap<>(
            path.equals("/token")
                ? token(request)
                : Map.of("client_id", "me", "client_secret", "new-secret"));
    tampering.accept(answer);
    return answer;
  }

  private Map<String, Object> token(Map<String, Object> request) throws Exception {
    VerifyingKey holder =
        KeyClaim.verify(
            Base64Url.decode((String) request.get("propolis_key_claim"), "claim"), "me");
    SigningKey root = SigningKey.generate();
    Grant grant = new Grant("me", "broker", holder, now, now.plusSeconds(3600), null, policy);
    return Map.of(
        "access_token", "the-token",
        "expires_in", 3600,
        "cnf", Map.of("jwk", Jwks.toJwk(Secret.generate()).toJSONObject()),
        "propolis_grant",
            Base64Url.encode(
                SignedGrant.sign(CertifiedSigner.certify(root, root, now.plusSeconds(7200)), grant)
                    .toByteArray()),
        "propolis_root_key", root.verifyingKey().toString());
  }
}
