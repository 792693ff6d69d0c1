package dev.propolis.extension.internal;

import com.codahale.metrics.MetricRegistry;
import com.hivemq.extension.sdk.api.auth.EnhancedAuthenticator;
import com.hivemq.extension.sdk.api.services.Services;
import dev.propolis.extension.internal.ace.AceAuthenticator;
import dev.propolis.extension.internal.ace.Admission;
import dev.propolis.extension.internal.ace.ClientIds;
import dev.propolis.extension.internal.ace.Connections;
import dev.propolis.extension.internal.ace.TlsEvidence;
import dev.propolis.extension.internal.ace.TlsKeys;
import dev.propolis.extension.internal.ace.UploaderIds;
import dev.propolis.extension.internal.analytics.Analytics;
import dev.propolis.extension.internal.as.AuthorizationServer;
import dev.propolis.extension.internal.as.SigningKeys;
import dev.propolis.extension.internal.as.StateFile;
import dev.propolis.extension.internal.broker.BrokerAdapter;
import dev.propolis.extension.internal.config.ConfigFile;
import dev.propolis.extension.internal.config.ExtensionConfig;
import dev.propolis.extension.internal.e2e.Offers;
import dev.propolis.extension.internal.feed.Feed;
import dev.propolis.extension.internal.feed.Sweeper;
import dev.propolis.extension.internal.sealed.Relay;
import dev.propolis.extension.internal.tokens.HeldTokens;
import dev.propolis.extension.internal.tokens.Introspector;
import dev.propolis.extension.internal.tokens.Tokens;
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
  private final TlsKeys tlsKeys;

  private RunningExtension(Deque<Runnable> stopSteps, Admission admission) {
    this.stopSteps = stopSteps;
    this.admission = admission;
    tlsKeys = new TlsKeys(admission.tokens(), admission.heldTokens());
  }

  /** Starts the extension that is installed in {@code home}. It does not wait for the AS. */
  public static RunningExtension start(Path home, MetricRegistry metrics) throws StartException {
    BrokerAdapter.checkFit();
    Deque<Runnable> stopSteps = new ArrayDeque<>();
    try {
      RunningExtension running =
          new RunningExtension(stopSteps, startParts(home, metrics, stopSteps));
      running.attach();
      return running;
    } catch (StartException | RuntimeException e) {
      stopSteps.forEach(Runnable::run);
      throw e;
    }
  }

  private static Admission startParts(Path home, MetricRegistry metrics, Deque<Runnable> stopSteps)
      throws StartException {
    ExtensionConfig config = ConfigFile.read(home);
    Path state = home.resolve("state");
    Clock clock = Clock.systemUTC();
    AuthorizationServer server = AuthorizationServer.of(config);
    SigningKeys keys =
        SigningKeys.start(server::fetchJwks, new StateFile(state.resolve("jwks.json")));
    stopSteps.push(keys::close);
    Feed feed = Feed.start(server::fetchFeed, new StateFile(state.resolve("feed.json")), clock);
    stopSteps.push(feed::close);

    Relay relay = null;
    if (config.tee() != null) {
      relay = Relay.start(config.tee(), config.rootKey(), home, state, server);
      stopSteps.push(relay::close);
      Analytics.start(
              relay,
              config.rootKey(),
              config.tee().queries(),
              server,
              new StateFile(state.resolve("stream-identity.json")),
              metrics)
          .ifPresent(analytics -> stopSteps.push(analytics::close));
    }

    Decisions decisions = new Decisions(metrics, clock);
    Sweeper sweeper = new Sweeper(feed, config.bindClientId(), decisions, clock);
    sweeper.start();
    stopSteps.push(sweeper::close);
    Offers offers = Offers.start(state, config.rootKey(), feed, clock);
    stopSteps.push(offers::close);
    Connections connections = new Connections();
    feed.onChange(connections::onChange);
    stopSteps.push(connections::disconnectEveryone);

    Tokens tokens =
        new Tokens(
            config, keys, feed, new Introspector(server::introspect, System::nanoTime), clock);
    return new Admission(
        config,
        tokens,
        new HeldTokens(clock),
        feed,
        sweeper,
        connections,
        new ClientIds(config.bindClientId(), feed),
        offers,
        relay,
        decisions,
        clock);
  }

  private void attach() {
    ExtensionConfig config = admission.config();
    if (!config.jdkTls()) {
      ScopedTlsProvider tls =
          ScopedTlsProvider.install(
              BrokerAdapter.TLS_CONTEXT_FACTORY, tlsKeys.serverOptions(), TlsEvidence.EXPORTER);
      stopSteps.push(tls::close);
    }
    if (config.listeners().containsValue(ExtensionConfig.Tokenless.AUTHZ_INFO)) {
      UploaderIds uploaderIds = new UploaderIds(admission);
      Services.interceptorRegistry().setConnectInboundInterceptorProvider(input -> uploaderIds);
    }
    CompletableFuture<Void> ready = admission.tokens().ready();
    if (admission.relay() != null) {
      ready = CompletableFuture.allOf(ready, admission.relay().firstReady());
    }
    var unused =
        ready.thenRun(() -> LOG.info("Propolis is ready for audience {}", config.audience()));
  }

  /** Returns the authenticator for one connection. */
  public EnhancedAuthenticator newAuthenticator() {
    return new AceAuthenticator(admission, tlsKeys);
  }

  @Override
  public void close() {
    stopSteps.forEach(Runnable::run);
  }
}
