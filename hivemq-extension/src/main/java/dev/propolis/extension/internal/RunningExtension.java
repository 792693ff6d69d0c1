package dev.propolis.extension.internal;

import com.codahale.metrics.MetricRegistry;
import com.hivemq.extension.sdk.api.auth.EnhancedAuthenticator;
import dev.propolis.extension.internal.ace.AceAuthenticator;
import dev.propolis.extension.internal.ace.Admission;
import dev.propolis.extension.internal.as.AuthorizationServer;
import dev.propolis.extension.internal.as.SigningKeys;
import dev.propolis.extension.internal.broker.BrokerAdapter;
import dev.propolis.extension.internal.config.ConfigFile;
import dev.propolis.extension.internal.config.ExtensionConfig;
import dev.propolis.extension.internal.sealed.Relay;
import dev.propolis.tls.ScopedTlsProvider;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The extension once every part of it has started. */
public final class RunningExtension implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RunningExtension.class);

  private final Deque<Runnable> stopSteps;
  private final Admission admission;

  private RunningExtension(Deque<Runnable> stopSteps, Admission admission) {
    this.stopSteps = stopSteps;
    this.admission = admission;
  }

  /** Starts the extension that is installed in {@code home}. It does not wait for the AS. */
  public static RunningExtension start(Path home, MetricRegistry metrics) throws StartException {
    BrokerAdapter.checkFit();
    Deque<Runnable> stopSteps = new ArrayDeque<>();
    try {
      return new RunningExtension(stopSteps, startParts(home, metrics, stopSteps));
    } catch (StartException | RuntimeException e) {
      stopSteps.forEach(Runnable::run);
      throw e;
    }
  }

  private static Admission startParts(Path home, MetricRegistry metrics, Deque<Runnable> stopSteps)
      throws StartException {
    ExtensionConfig config = ConfigFile.read(home);
    Path state = home.resolve("state");
    AuthorizationServer server = AuthorizationServer.of(config);
    SigningKeys keys = SigningKeys.start(server, state.resolve("jwks.json"));
    stopSteps.push(keys::close);

    Relay relay = null;
    if (config.tee() != null) {
      relay = Relay.start(config.tee(), config.rootKey(), home, state, server);
      stopSteps.push(relay::close);
    }
    ScopedTlsProvider tls =
        ScopedTlsProvider.install(BrokerAdapter.TLS_CONTEXT_FACTORY, Admission.EXPORTER);
    stopSteps.push(tls::close);

    Clock clock = Clock.systemUTC();
    Admission admission = new Admission(config, keys, relay, new Decisions(metrics, clock), clock);
    stopSteps.push(admission::disconnectEveryone);

    CompletableFuture<Void> ready =
        relay == null ? keys.loaded() : CompletableFuture.allOf(keys.loaded(), relay.firstReady());
    var unused =
        ready.thenRun(() -> LOG.info("Propolis is ready for audience {}", config.audience()));
    return admission;
  }

  /** Returns the authenticator for one connection. */
  public EnhancedAuthenticator newAuthenticator() {
    return new AceAuthenticator(admission);
  }

  @Override
  public void close() {
    stopSteps.forEach(Runnable::run);
  }
}
