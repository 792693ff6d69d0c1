package dev.propolis.client.internal.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.server.Account;
import dev.propolis.client.internal.server.AuthorizationServer;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.protocol.internal.discovery.SharedSecret;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A name and a secret, sent by HTTP Basic. A secret from a file is replaced before it expires. */
public final class SecretAccount implements Account {
  private final String name;
  private final @Nullable Path savedIn;
  private final Events events;
  private String secret;
  private boolean warned;

  /** {@code savedIn} is the properties file that the secret comes from, if there is one. */
  public SecretAccount(String name, String secret, @Nullable Path savedIn, Events events) {
    this.name = name;
    this.secret = secret;
    this.savedIn = savedIn;
    this.events = events;
  }

  /** Returns the settings that save a secret, as registration and its replacement answer it. */
  static Map<Setting, String> settingsFor(JsonMembers answer, AuthorizationServer server)
      throws FormatException {
    String secret = answer.text("client_secret");
    if (secret.isEmpty()) {
      throw answer.invalid("client_secret");
    }
    long expiresAt =
        answer.has("client_secret_expires_at") ? answer.number("client_secret_expires_at") : 0;
    String lifetime =
        expiresAt == 0
            ? ""
            : String.valueOf(
                Math.max(
                    1, Math.min(Integer.MAX_VALUE, expiresAt - server.now().getEpochSecond())));
    return Map.of(Setting.CLIENT_SECRET, secret, Setting.CLIENT_SECRET_LIFETIME, lifetime);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public synchronized Optional<String> authenticate(
      AuthorizationServer server, Map<String, Object> parameters) {
    return Optional.of(HttpsUrl.basicAuthorization(name, secret));
  }

  synchronized SharedSecret shared() {
    return SharedSecret.of(secret);
  }

  @Override
  public synchronized boolean reload() {
    try {
      return savedIn != null && takeUp(PropertiesFile.read(savedIn));
    } catch (PropolisException e) {
      // The server's refusal is the failure to report.
      return false;
    }
  }

  @Override
  public synchronized void onSecretExpiry(
      AuthorizationServer server, Duration left, Duration tokenLifetime) {
    try {
      if (savedIn == null) {
        throw Failures.invalid("the client has no properties file to save a new one in");
      }
      if (isDue(PropertiesFile.read(savedIn), left, tokenLifetime)) {
        LockedFile.with(savedIn, file -> takeUp(file.read()) || replace(file, server));
      }
    } catch (PropolisException e) {
      // Without a file nothing will change, so it is said once.
      if (savedIn != null || !warned) {
        events.report(
            ClientEvent.Kind.SECRET_EXPIRING,
            Failures.during(
                "the secret expires in " + left.toSeconds() + " s and was not replaced", e));
      }
      warned = true;
    }
  }

  /** A secret of unknown lifetime may be near its end, and replacing it tells the lifetime. */
  private static boolean isDue(PropertiesFile file, Duration left, Duration tokenLifetime) {
    return left.compareTo(tokenLifetime) < 0
        || file.number(Setting.CLIENT_SECRET_LIFETIME)
            .map(lifetime -> left.toSeconds() < lifetime / 2)
            .orElse(true);
  }

  private boolean takeUp(PropertiesFile file) {
    if (!file.required(Setting.CLIENT_ID).equals(name)) {
      throw file.invalid("it is now another client's");
    }
    String saved = file.required(Setting.CLIENT_SECRET);
    boolean isNew = !MessageDigest.isEqual(saved.getBytes(UTF_8), secret.getBytes(UTF_8));
    secret = saved;
    return isNew;
  }

  /** The old secret works until the new one is used, so that is not used before it is saved. */
  private boolean replace(LockedFile file, AuthorizationServer server) {
    file.checkWritable();
    file.save(
        server.read(
            server.post("/secret", "application/json", authenticate(server, Map.of()), Map.of()),
            "a new secret for " + name,
            answer -> settingsFor(answer, server)));
    return takeUp(file.read());
  }
}
