package dev.propolis.extension.internal.as;

import static java.nio.charset.StandardCharsets.UTF_8;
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
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.text.ParseException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The AS's token-signing keys. They are kept on disk, so that connecting never waits for the AS.
 */
public final class SigningKeys implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SigningKeys.class);
  private static final Duration REFRESH_INTERVAL = Duration.ofMinutes(5);
  private static final Duration COOL_DOWN = Duration.ofSeconds(5);

  private final AuthorizationServer server;
  private final Path cacheFile;
  private final Thread refresher = new Thread(this::refreshUntilClosed, "propolis-signing-keys");
  private final Semaphore refreshWanted = new Semaphore(0);
  private final CompletableFuture<Void> loaded = new CompletableFuture<>();
  private volatile Map<String, VerifyingKey> keys = Map.of();
  private boolean failing;

  private SigningKeys(AuthorizationServer server, Path cacheFile) {
    this.server = server;
    this.cacheFile = cacheFile;
  }

  public static SigningKeys start(AuthorizationServer server, Path cacheFile) {
    SigningKeys keys = new SigningKeys(server, cacheFile);
    keys.loadCache();
    keys.refresher.setDaemon(true);
    keys.refresher.start();
    return keys;
  }

  /** Looks a key up. A miss asks for a refresh, of which there is at most one per cool-down. */
  public Optional<VerifyingKey> find(String keyId) {
    VerifyingKey key = keys.get(keyId);
    if (key == null && refreshWanted.availablePermits() == 0) {
      refreshWanted.release();
    }
    return Optional.ofNullable(key);
  }

  /** Completes once there are keys, from the disk or from the AS. */
  public CompletableFuture<Void> loaded() {
    return loaded;
  }

  @Override
  public void close() {
    refresher.interrupt();
  }

  private void loadCache() {
    try {
      use(Files.readAllBytes(cacheFile));
    } catch (NoSuchFileException e) {
      LOG.info("Propolis has no signing keys yet, and refuses clients until the AS gives them");
    } catch (IOException | FormatException e) {
      LOG.warn("Propolis ignores {}: {}", cacheFile, Causes.describe(e));
    }
  }

  private void refreshUntilClosed() {
    try {
      while (true) {
        refresh();
        Thread.sleep(COOL_DOWN.toMillis());
        if (!failing && refreshWanted.tryAcquire(REFRESH_INTERVAL.toSeconds(), TimeUnit.SECONDS)) {
          refreshWanted.drainPermits();
        }
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  private void refresh() throws InterruptedException {
    try {
      byte[] jwks = server.fetchJwks().get();
      use(jwks);
      save(jwks);
      failing = false;
    } catch (ExecutionException | FormatException | IOException | RuntimeException e) {
      if (!failing) {
        LOG.warn(
            "Propolis cannot refresh and store the AS's signing keys, and keeps trying: {}",
            Causes.describe(e));
      }
      failing = true;
    }
  }

  private void use(byte[] jwks) throws FormatException {
    Map<String, VerifyingKey> parsed = new HashMap<>();
    try {
      for (JWK jwk : JWKSet.parse(new String(jwks, UTF_8)).getKeys()) {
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

  private void save(byte[] jwks) throws IOException {
    Path temporary = cacheFile.resolveSibling(cacheFile.getFileName() + ".new");
    Files.createDirectories(requireNonNull(cacheFile.getParent()));
    Files.write(
        temporary,
        jwks,
        StandardOpenOption.CREATE,
        StandardOpenOption.TRUNCATE_EXISTING,
        StandardOpenOption.WRITE,
        StandardOpenOption.SYNC);
    Files.move(temporary, cacheFile, StandardCopyOption.ATOMIC_MOVE);
  }
}
