package dev.propolis.extension.internal.as;

import static java.util.Objects.requireNonNull;

import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.OctetKeyPair;
import dev.propolis.protocol.internal.ace.Jwks;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.io.IOException;
import java.text.ParseException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The AS's token-signing keys. They are kept on disk, so that connecting never waits for the AS.
 */
public final class SigningKeys implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SigningKeys.class);
  private static final Duration REFRESH_INTERVAL = Duration.ofMinutes(5);
  private static final Duration COOL_DOWN = Duration.ofSeconds(5);

  private final Supplier<CompletableFuture<String>> source;
  private final StateFile file;
  private final Thread refresher = new Thread(this::refreshUntilClosed, "propolis-signing-keys");
  private final Semaphore refreshWanted = new Semaphore(0);
  private final CompletableFuture<Void> loaded = new CompletableFuture<>();
  private volatile Map<String, VerifyingKey> keys = Map.of();
  private final AtomicReference<CompletableFuture<Boolean>> nextRefresh =
      new AtomicReference<>(new CompletableFuture<>());
  private boolean failing;

  private SigningKeys(Supplier<CompletableFuture<String>> source, StateFile file) {
    this.source = source;
    this.file = file;
  }

  public static SigningKeys start(Supplier<CompletableFuture<String>> source, StateFile file) {
    SigningKeys keys = new SigningKeys(source, file);
    file.load("and asks the AS", keys::use);
    if (!keys.loaded.isDone()) {
      LOG.info("Propolis has no signing keys yet, and refuses clients until the AS gives them");
    }
    keys.refresher.setDaemon(true);
    keys.refresher.start();
    return keys;
  }

  public Optional<VerifyingKey> find(String keyId) {
    return Optional.ofNullable(keys.get(keyId));
  }

  /**
   * Asks for a refresh, of which there is at most one per cool-down, however many ask. The result
   * says whether the AS answered.
   */
  public CompletableFuture<Boolean> refresh() {
    CompletableFuture<Boolean> next = requireNonNull(nextRefresh.get());
    if (refreshWanted.availablePermits() == 0) {
      refreshWanted.release();
    }
    return next;
  }

  /** Completes once there are keys, from the disk or from the AS. */
  public CompletableFuture<Void> loaded() {
    return loaded;
  }

  @Override
  public void close() {
    refresher.interrupt();
  }

  private void refreshUntilClosed() {
    try {
      while (true) {
        refreshWanted.drainPermits();
        CompletableFuture<Boolean> current =
            requireNonNull(nextRefresh.getAndSet(new CompletableFuture<>()));
        current.complete(fetch());
        Thread.sleep(COOL_DOWN.toMillis());
        if (!failing) {
          var unused = refreshWanted.tryAcquire(REFRESH_INTERVAL.toSeconds(), TimeUnit.SECONDS);
        }
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean fetch() throws InterruptedException {
    boolean answered = false;
    try {
      String jwks = source.get().get();
      use(jwks);
      answered = true;
      file.replace(jwks);
      failing = false;
    } catch (ExecutionException | FormatException | IOException | RuntimeException e) {
      if (!failing) {
        LOG.warn(
            "Propolis cannot refresh and store the AS's signing keys, and keeps trying: {}",
            Causes.describe(e));
      }
      failing = true;
    }
    return answered;
  }

  private void use(String jwks) throws FormatException {
    Map<String, VerifyingKey> parsed = new HashMap<>();
    try {
      for (JWK jwk : JWKSet.parse(jwks).getKeys()) {
        if (jwk instanceof OctetKeyPair pair
            && Curve.Ed25519.equals(pair.getCurve())
            && jwk.getKeyID() != null) {
          parsed.put(jwk.getKeyID(), Jwks.toVerifyingKey(jwk));
        }
      }
    } catch (ParseException e) {
      throw new FormatException("it is not a JSON Web Key Set");
    }
    keys = Map.copyOf(parsed);
    loaded.complete(null);
  }
}
