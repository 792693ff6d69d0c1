package dev.propolis.client.internal.bootstrap;

import com.nimbusds.jose.jwk.JWKSet;
import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.server.Account;
import dev.propolis.client.internal.server.AuthorizationServer;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.protocol.internal.ace.Jwks;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The account that a properties file holds, and registering one where it holds none (RFC 7591). */
final class Accounts {
  private static final String BASIC = "client_secret_basic";
  private static final String KEY = "private_key_jwt";
  // RFC 6750 section 2.1.
  private static final Pattern BEARER_TOKEN = Pattern.compile("[A-Za-z0-9._~+/-]+=*");

  private Accounts() {}

  /** Throws unless the file holds an account, or what it takes to register one. */
  static void check(PropertiesFile file) {
    if (file.has(Setting.CLIENT_ID)) {
      try {
        Names.check(file.required(Setting.CLIENT_ID));
      } catch (FormatException e) {
        throw file.invalid("the client's name is not valid: " + e.getMessage());
      }
      file.required(usesKey(file) ? Setting.CLIENT_KEY : Setting.CLIENT_SECRET);
    } else if (file.has(Setting.CLIENT_SECRET)
        || !(file.has(Setting.CLIENT_NAME) || file.has(Setting.ENROLMENT_CODE))) {
      throw file.invalid(
          "client.id is missing; to register, give enrolment.code or client.name and no client.secret");
    }
    if (!file.optional(Setting.ENROLMENT_CODE).stream().allMatch(BEARER_TOKEN.asMatchPredicate())) {
      throw file.invalid("enrolment.code has a character that no code has");
    }
    if (usesKey(file) && file.has(Setting.CLIENT_KEY)) {
      keyOf(file);
    }
    file.number(Setting.CLIENT_SECRET_LIFETIME);
  }

  static Optional<Account> saved(PropertiesFile file, Events events) {
    check(file);
    return file.optional(Setting.CLIENT_ID)
        .map(
            name ->
                usesKey(file)
                    ? new KeyAccount(name, keyOf(file))
                    : new SecretAccount(
                        name, file.required(Setting.CLIENT_SECRET), file.path(), events));
  }

  /** Registers, and saves the account in place of the enrolment code. */
  static Account register(LockedFile locked, AuthorizationServer server, Events events) {
    PropertiesFile before = locked.read();
    // A code is good once, so a save comes first: of the new key, or of nothing.
    locked.save(
        usesKey(before) && !before.has(Setting.CLIENT_KEY)
            ? Map.of(Setting.CLIENT_KEY, Base64Url.encode(SigningKey.generate().revealSeed()))
            : Map.of());
    PropertiesFile file = locked.read();
    Map<Setting, String> account =
        server.read(
            server.post(
                "/register",
                "application/json",
                file.optional(Setting.ENROLMENT_CODE).map(code -> "Bearer " + code),
                request(file)),
            "the registration",
            answer -> settingsFor(answer, file, server));
    try {
      locked.save(account);
    } catch (PropolisException e) {
      throw Failures.during(
          account.get(Setting.CLIENT_ID) + " is registered, but its credentials are not saved", e);
    }
    return saved(locked.read(), events).orElseThrow();
  }

  private static Map<String, Object> request(PropertiesFile file) {
    Map<String, Object> request = new LinkedHashMap<>();
    file.optional(Setting.CLIENT_NAME).ifPresent(name -> request.put("client_name", name));
    file.optional(Setting.CLIENT_URI).ifPresent(uri -> request.put("client_uri", uri));
    request.put("token_endpoint_auth_method", usesKey(file) ? KEY : BASIC);
    if (usesKey(file)) {
      request.put("jwks", new JWKSet(Jwks.toJwk(keyOf(file).verifyingKey())).toJSONObject());
    }
    return request;
  }

  private static Map<Setting, String> settingsFor(
      JsonMembers answer, PropertiesFile file, AuthorizationServer server) throws FormatException {
    Map<Setting, String> settings = new EnumMap<>(Setting.class);
    settings.put(Setting.CLIENT_ID, Names.check(answer.text("client_id")));
    settings.put(Setting.ENROLMENT_CODE, "");
    // What the code said of the server must outlast it.
    FileSettings.serverKey(file)
        .ifPresent(
            key -> {
              settings.put(Setting.AS_KEY_HASH, key.toString());
              if (!file.has(Setting.AS_URL) && !file.has(Setting.AS_HOST)) {
                settings.put(Setting.AS_URL, server.url().endpoint("").toASCIIString());
              }
            });
    if (!usesKey(file)) {
      settings.putAll(SecretAccount.settingsFor(answer, server));
    }
    return settings;
  }

  private static boolean usesKey(PropertiesFile file) {
    return file.chooses(Setting.CLIENT_AUTH, BASIC, KEY);
  }

  private static SigningKey keyOf(PropertiesFile file) {
    try {
      return SigningKey.fromSeed(Base64Url.decode(file.required(Setting.CLIENT_KEY), "key"));
    } catch (FormatException e) {
      throw file.invalid("client.key is not an Ed25519 private key in base64url");
    }
  }
}
