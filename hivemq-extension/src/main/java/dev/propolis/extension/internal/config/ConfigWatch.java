package dev.propolis.extension.internal.config;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.wire.Base64Url;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows edits of {@code config.xml} and of its CA file. An edit applies whole or not at all: half
 * of a move to another server would leave the broker without its feed.
 */
public final class ConfigWatch implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ConfigWatch.class);

  // Polled, since a file that is mounted into a container or reached by a link gives no events.
  private static final Duration INTERVAL = Duration.ofSeconds(1);

  /** Takes a new configuration, or throws having changed nothing. */
  public interface Target {
    void apply(ExtensionConfig config) throws StartException;
  }

  private final Path home;
  private final Target target;
  private final Counter reloads;
  private final Counter refusals;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(
          task -> {
            Thread thread = new Thread(task, "propolis-config");
            thread.setDaemon(true);
            return thread;
          });
  private ConfigFile applied;
  private String appliedCa;
  private @Nullable Path wantedCa;
  private String seen = "";

  ConfigWatch(Path home, ConfigFile applied, Target target, MetricRegistry metrics) {
    this.home = home;
    this.applied = applied;
    this.target = target;
    wantedCa = applied.config().caFile();
    appliedCa = fingerprint(wantedCa);
    reloads = metrics.counter("propolis.config.reloads");
    refusals = metrics.counter("propolis.config.refusals");
  }

  public static ConfigWatch start(
      Path home, ConfigFile applied, Target target, MetricRegistry metrics) {
    ConfigWatch watch = new ConfigWatch(home, applied, target, metrics);
    var unused =
        watch.timer.scheduleWithFixedDelay(
            watch::look, INTERVAL.toMillis(), INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
    return watch;
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }

  void look() {
    String now = fingerprint(ConfigFile.pathIn(home)) + " " + fingerprint(wantedCa);
    if (now.equals(seen)) {
      return;
    }
    seen = now;
    try {
      reload();
    } catch (StartException | RuntimeException e) {
      refusals.inc();
      LOG.error(
          "Propolis keeps its last good configuration: {}",
          e instanceof StartException ? e.getMessage() : e.getClass().getName());
    }
  }

  private void reload() throws StartException {
    ConfigFile edited = ConfigFile.read(home);
    edited.requireNoRestartAfter(applied);
    wantedCa = edited.config().caFile();
    String ca = fingerprint(wantedCa);
    if (edited.saysTheSameAs(applied) && ca.equals(appliedCa)) {
      return;
    }
    target.apply(edited.config());
    applied = edited;
    appliedCa = ca;
    reloads.inc();
    LOG.info("Propolis has reloaded its configuration");
  }

  private static String fingerprint(@Nullable Path file) {
    if (file == null) {
      return "";
    }
    try (InputStream input = Files.newInputStream(file)) {
      return Base64Url.encode(Sha256.of(input.readNBytes(1 << 20)));
    } catch (IOException e) {
      return e.getClass().getName();
    }
  }
}
