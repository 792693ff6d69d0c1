package dev.propolis.proxy.internal.login;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.credentials.AccessToken;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.TokenSource;
import dev.propolis.client.internal.server.Suspension;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.Threads;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.JsonMembers;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Has the authorization server judge each login. While that is down or slow, a login that it has
 * accepted gets its last token again, so that a device can reconnect for as long as a connected one
 * would stay.
 */
public final class Logins implements AutoCloseable {

  private static final int REQUESTS_AT_ONCE = 16;

  /** A device that has gone keeps its place, and all that it has sent, until its turn comes. */
  private static final int MAX_WAITING = 2_000;

  private static final int LOGINS_KEPT = 10_000;

  /** How long a login that has a live token waits for a newer one. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  /** Where the tokens of a login come from. */
  public interface Authority {
    /** Throws {@link PropolisException} if it cannot even be asked. */
    TokenSource tokensOf(Login login);
  }

  /** A login has failed too often to be tried now. */
  public static final class TooManyFailures extends RuntimeException {
    private static final long serialVersionUID = 1;

    TooManyFailures() {
      super("there have been too many failed logins; try again later", null, false, false);
    }
  }

  /** A login that has passed. Its first call for credentials gets those that have shown that. */
  public final class Accepted implements TokenSource {
    private final TokenSource server;
    private final Key key;
    private final String principal;
    private final String clientId;
    private final long replacedAt;
    private final AtomicReference<@Nullable Credentials> first;

    private Accepted(TokenSource server, Key key, Credentials credentials, Login login) {
      this.server = server;
      this.key = key;
      principal = credentials.grant().principal();
      clientId = credentials.clientId(login.clientIdSuffix());
      AccessToken access = credentials.access();
      replacedAt = access == null ? 0 : access.replacedAt();
      first = new AtomicReference<>(credentials);
    }

    /**
     * Names the session on our disk. A device must not find the keys of the one that it has
     * replaced.
     */
    public String storedAs() {
      return replacedAt == 0 ? clientId : clientId + "\0" + replacedAt;
    }

    public String principal() {
      return principal;
    }

    /** Returns the Client Identifier at the broker. */
    public String clientId() {
      return clientId;
    }

    @Override
    public Credentials fetch(@Nullable String cnonce) {
      Credentials credentials = first.getAndSet(null);
      return credentials != null ? credentials : fetchAndKeep(server, key, cnonce);
    }

    @Override
    public <T> T call(
        String path, Map<String, Object> parameters, String refused, JsonMembers.Reader<T> reader) {
      return server.call(path, parameters, refused, reader);
    }
  }

  /** Only a lasting session's token is its own, so any other has no suffix here. */
  private record Key(String name, Bytes secretHash, String suffix, Duration sessionExpiry) {}

  private final Authority authority;
  private final boolean required;
  private final FailedLogins failures;
  private final Executor afterPatience;
  private final Secret pepper = Secret.generate();
  private final Cache<Key, Credentials> lastTokens =
      Caffeine.newBuilder()
          .maximumSize(LOGINS_KEPT)
          .expireAfter(
              Expiry.<Key, Credentials>writing(
                  (key, last) ->
                      Duration.between(last.grant().issuedAt(), last.grant().expiresAt())))
          .build();

  /** By name, the hash of the secret that the server has accepted last, and not refused since. */
  private final Cache<String, Bytes> lastSecrets =
      Caffeine.newBuilder().maximumSize(LOGINS_KEPT).build();

  private final ExecutorService requests =
      new ThreadPoolExecutor(
          REQUESTS_AT_ONCE,
          REQUESTS_AT_ONCE,
          0,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(MAX_WAITING),
          new DefaultThreadFactory("propolis-login", true));

  /** Unless a login is {@code required}, what a device says of itself is ignored. */
  public Logins(Authority authority, boolean required, LongSupplier nanos) {
    this(authority, required, nanos, Threads.after(PATIENCE));
  }

  Logins(Authority authority, boolean required, LongSupplier nanos, Executor afterPatience) {
    this.afterPatience = afterPatience;
    this.authority = authority;
    this.required = required;
    failures = new FailedLogins(nanos);
  }

  /** Nothing is asked for a device that has stopped {@code waiting} when its turn comes. */
  public CompletableFuture<Accepted> check(Login given, BooleanSupplier waiting) {
    Login login =
        required
            ? given
            : new Login(given.from(), "", "", given.clientIdSuffix(), given.sessionExpiry());
    String name = requireNonNullElse(login.name(), "");
    if (required && !Names.isValid(name)) {
      return CompletableFuture.failedFuture(
          new PropolisException(
              PropolisException.Kind.TOKEN_REFUSED,
              "the User Name is not the name of a client",
              null));
    }
    Key key = keyOf(name, login);
    boolean known =
        lastSecrets.getIfPresent(name) != null
            && failures.recognizes(login.from(), name, login.clientIdSuffix(), isLastSecret(key));
    Attempt attempt = new Attempt(login, key, known);
    try {
      requests.execute(() -> attempt.ask(waiting));
    } catch (RejectedExecutionException e) {
      attempt.fail(
          new PropolisException(
              PropolisException.Kind.SERVER_UNAVAILABLE,
              "too many logins wait for the authorization server",
              null));
    }
    if (known) {
      afterPatience.execute(attempt::useLastToken);
    }
    return attempt.outcome;
  }

  @Override
  public void close() {
    requests.shutdown();
  }

  /**
   * A login that waits for the server. It is {@code known} if it has the secret that was accepted
   * last.
   */
  private final class Attempt {
    final CompletableFuture<Accepted> outcome = new CompletableFuture<>();
    private final Login login;
    private final Key key;
    private final boolean known;

    Attempt(Login login, Key key, boolean known) {
      this.login = login;
      this.key = key;
      this.known = known;
    }

    void ask(BooleanSupplier waiting) {
      try {
        if (outcome.isDone()) {
          return;
        }
        if (!waiting.getAsBoolean()) {
          throw Failures.notConnected("the device has gone");
        }
        if (required && lastToken() == null && failures.areTooMany(login.from(), key.name())) {
          throw new TooManyFailures();
        }
        TokenSource server = authority.tokensOf(login);
        outcome.complete(new Accepted(server, key, fetchAndKeep(server, key, null), login));
      } catch (RuntimeException | Error e) {
        fail(e);
      }
    }

    void fail(Throwable failure) {
      if (failure instanceof PropolisException e) {
        if (e.kind() == PropolisException.Kind.SERVER_UNAVAILABLE) {
          useLastToken();
        } else if (e.kind() == PropolisException.Kind.TOKEN_REFUSED) {
          failures.add(login.from(), key.name());
        }
      }
      outcome.completeExceptionally(new CompletionException(failure));
    }

    void useLastToken() {
      Credentials last = lastToken();
      try {
        if (!outcome.isDone() && last != null && last.isLive()) {
          outcome.complete(new Accepted(authority.tokensOf(login), key, last, login));
        }
      } catch (PropolisException e) {
        outcome.completeExceptionally(new CompletionException(e));
      }
    }

    /**
     * The broker would refuse the token of a replaced secret, but only after it has ended the
     * owner's connection here.
     */
    private @Nullable Credentials lastToken() {
      return known && isLastSecret(key) ? lastTokens.getIfPresent(key) : null;
    }
  }

  private boolean isLastSecret(Key key) {
    return key.secretHash().equals(lastSecrets.getIfPresent(key.name()));
  }

  private Credentials fetchAndKeep(TokenSource server, Key key, @Nullable String cnonce) {
    try {
      Credentials credentials = server.fetch(cnonce);
      lastTokens.put(key, credentials);
      lastSecrets.put(key.name(), key.secretHash());
      return credentials;
    } catch (PropolisException e) {
      if (e.kind() == PropolisException.Kind.TOKEN_REFUSED || Suspension.isCauseOf(e)) {
        lastTokens.invalidate(key);
        lastSecrets.asMap().remove(key.name(), key.secretHash());
      }
      throw e;
    }
  }

  /** The hash is keyed, so that the time of a lookup says nothing of a secret. */
  private Key keyOf(String name, Login login) {
    return new Key(
        name,
        Bytes.copyOf(pepper.hmacSha256(login.secret().getBytes(UTF_8))),
        login.sessionExpiry().isZero() ? "" : login.clientIdSuffix(),
        login.sessionExpiry());
  }
}
