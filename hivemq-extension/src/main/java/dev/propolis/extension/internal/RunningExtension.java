package dev.propolis.extension.internal;

import com.codahale.metrics.MetricFilter;
import com.codahale.metrics.MetricRegistry;
import com.hivemq.extension.sdk.api.auth.EnhancedAuthenticator;
import com.hivemq.extension.sdk.api.services.Services;
import dev.propolis.engine.StreamIdentity;
import dev.propolis.extension.internal.ace.AceAuthenticator;
import dev.propolis.extension.internal.ace.ClientIds;
import dev.propolis.extension.internal.ace.Connections;
import dev.propolis.extension.internal.ace.QueryNotices;
import dev.propolis.extension.internal.ace.ResourceServer;
import dev.propolis.extension.internal.ace.TlsEvidence;
import dev.propolis.extension.internal.ace.TlsKeys;
import dev.propolis.extension.internal.ace.UploaderIds;
import dev.propolis.extension.internal.activity.BrokerRefusals;
import dev.propolis.extension.internal.activity.Listeners;
import dev.propolis.extension.internal.activity.Reporter;
import dev.propolis.extension.internal.activity.Sessions;
import dev.propolis.extension.internal.analytics.Analytics;
import dev.propolis.extension.internal.analytics.IdentityFile;
import dev.propolis.extension.internal.analytics.QueryEnvironment;
import dev.propolis.extension.internal.as.AuthorizationServer;
import dev.propolis.extension.internal.as.SigningKeys;
import dev.propolis.extension.internal.as.StateFile;
import dev.propolis.extension.internal.audit.Decisions;
import dev.propolis.extension.internal.broker.Queues;
import dev.propolis.extension.internal.config.ConfigFile;
import dev.propolis.extension.internal.config.ConfigWatch;
import dev.propolis.extension.internal.config.ExtensionConfig;
import dev.propolis.extension.internal.config.StartException;
import dev.propolis.extension.internal.e2e.Offers;
import dev.propolis.extension.internal.feed.Feed;
import dev.propolis.extension.internal.feed.Predecessors;
import dev.propolis.extension.internal.feed.SeenTokens;
import dev.propolis.extension.internal.feed.Sweeper;
import dev.propolis.extension.internal.hivemq.BrokerAdapter;
import dev.propolis.extension.internal.hivemq.HiveMqFit;
import dev.propolis.extension.internal.hivemq.QueueAdapter;
import dev.propolis.extension.internal.queues.Overflows;
import dev.propolis.extension.internal.queues.ShareGroups;
import dev.propolis.extension.internal.sealed.Endorser;
import dev.propolis.extension.internal.sealed.Relay;
import dev.propolis.extension.internal.tokens.HeldTokens;
import dev.propolis.extension.internal.tokens.Introspector;
import dev.propolis.extension.internal.tokens.Tokens;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.tls.ScopedTlsProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The extension once every part of it has started. */
public final class RunningExtension implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RunningExtension.class);

  private final Deque<Runnable> stopSteps = new ArrayDeque<>();
  private final AuthorizationServer server;
  private final ResourceServer resourceServer;
  private final TlsKeys tlsKeys;
  private final QueryNotices notices = new QueryNotices();
  private volatile ExtensionConfig config;
  private CompletableFuture<Void> endorsed = CompletableFuture.completedFuture(null);

  private RunningExtension(Path home, Path brokerHome, Path state, MetricRegistry metrics)
      throws StartException {
    Path readyFile = state.resolve("ready");
    setReady(readyFile, false);
    ConfigFile file = ConfigFile.read(home);
    config = file.config();
    server = new AuthorizationServer(config);
    try {
      // A gauge would keep this class loader alive, and the next start could not register its own.
      stopSteps.push(() -> metrics.removeMatching(MetricFilter.startsWith("propolis.")));
      resourceServer = startParts(home, brokerHome, state, metrics);
      tlsKeys = new TlsKeys(resourceServer.tokens(), resourceServer.heldTokens());
      attach(readyFile);
      ConfigWatch watch = ConfigWatch.start(home, file, this::reconfigure, metrics);
      stopSteps.push(watch::close);
    } catch (StartException | RuntimeException e) {
      stopSteps.forEach(Runnable::run);
      throw e;
    }
  }

  /** Starts the extension that is installed in {@code home}. It does not wait for the AS. */
  public static RunningExtension start(
      Path home, Path brokerHome, Path brokerData, MetricRegistry metrics) throws StartException {
    HiveMqFit.check();
    return new RunningExtension(home, brokerHome, StateFolder.choose(home, brokerData), metrics);
  }

  private ResourceServer startParts(Path home, Path brokerHome, Path state, MetricRegistry metrics)
      throws StartException {
    Clock clock = Clock.systemUTC();

    SigningKeys keys =
        SigningKeys.start(server::fetchJwks, new StateFile(state.resolve("jwks.json")));
    stopSteps.push(keys::close);
    Feed feed = Feed.start(server::fetchFeed, new StateFile(state.resolve("feed.json")), clock);
    stopSteps.push(feed::close);
    SeenTokens seen =
        new SeenTokens(server::showTokens, new StateFile(state.resolve("seen-tokens.json")), feed);
    repeat("propolis-seen-tokens", Duration.ofSeconds(1), seen::flush);

    Relay relay = null;
    ExtensionConfig.Tee tee = config.tee();
    if (tee != null) {
      relay = Relay.start(tee, config.rootKey(), home, state, server, metrics);
      stopSteps.push(relay::close);
      startOnRelay(relay, tee, state, metrics);
    }

    Decisions decisions = new Decisions(metrics, clock);
    Queues queues = QueueAdapter.open();
    stopSteps.push(queues.raiseLimit(config.queueSize()));
    Overflows overflows =
        new Overflows(queues, new StateFile(state.resolve("dropped.json")), decisions);
    repeat("propolis-overflows", Duration.ofSeconds(1), overflows::saveIfChanged);
    stopSteps.push(queues.listen(overflows));
    ShareGroups shareGroups =
        new ShareGroups(
            queues, new StateFile(state.resolve("share-groups.json")), decisions, clock);
    repeat("propolis-share-groups", Duration.ofMillis(50), shareGroups::advance);
    Sweeper sweeper = new Sweeper(feed, config.bindClientId(), decisions, clock);
    sweeper.start();
    stopSteps.push(sweeper::close);
    Offers offers = Offers.start(state, feed, clock);
    stopSteps.push(offers::close);
    Connections connections = new Connections();
    feed.onChange(connections::onChange);
    BrokerRefusals refusals =
        new BrokerRefusals(connections.roster(), name -> feed.state().knows(name));
    decisions.listen(refusals);
    Reporter reporter =
        new Reporter(
            server::report,
            connections.roster(),
            Sessions.ofHiveMq(queues),
            refusals,
            new Listeners(brokerHome));
    reporter.start();
    stopSteps.push(reporter::close);
    stopSteps.push(connections::disconnectEveryone);

    Tokens tokens =
        new Tokens(
            config, keys, feed, new Introspector(server::introspect, System::nanoTime), clock);
    return new ResourceServer(
        () -> config,
        tokens,
        new HeldTokens(clock),
        feed,
        sweeper,
        new Predecessors(
            Predecessors::removeInBroker, new StateFile(state.resolve("replaced.json")), decisions),
        connections,
        notices,
        new ClientIds(config.bindClientId(), feed, seen::note),
        offers,
        shareGroups,
        overflows,
        relay,
        decisions,
        clock);
  }

  private void startOnRelay(
      Relay relay, ExtensionConfig.Tee tee, Path state, MetricRegistry metrics) {
    Optional<StreamIdentity> identity = IdentityFile.load(state, relay, config.rootKey());
    Endorser endorser = Endorser.start(relay, identity.map(StreamIdentity::wrapped), server);
    stopSteps.push(endorser::close);
    endorsed = endorser.firstAttempt();
    if (identity.isPresent()) {
      QueryEnvironment environment =
          new QueryEnvironment(
              relay,
              config.rootKey(),
              identity.get(),
              tee.queries(),
              server,
              metrics,
              state.resolve("queries"),
              tee.queryBacklogBytes());
      stopSteps.push(Analytics.start(environment, endorsed, notices)::close);
    }
  }

  /**
   * Runs {@code task} again and again on a thread of its own, and a last time when the extension
   * stops.
   */
  private void repeat(String name, Duration pause, Runnable task) {
    ScheduledExecutorService thread =
        Executors.newSingleThreadScheduledExecutor(
            work -> {
              Thread made = new Thread(work, name);
              made.setDaemon(true);
              return made;
            });
    Runnable logged =
        () -> {
          try {
            task.run();
          } catch (RuntimeException e) {
            LOG.error("Propolis failed in {}, and will try again", name, e);
          }
        };
    var unused = thread.scheduleWithFixedDelay(logged, 0, pause.toMillis(), TimeUnit.MILLISECONDS);
    stopSteps.push(
        () -> {
          CompletableFuture<Void> last = CompletableFuture.runAsync(logged, thread);
          thread.shutdown();
          last.join();
        });
  }

  private void attach(Path readyFile) {

    if (!config.jdkTls()) {
      ScopedTlsProvider tls =
          ScopedTlsProvider.install(
              BrokerAdapter.TLS_CONTEXT_FACTORY, tlsKeys.serverOptions(), TlsEvidence.EXPORTER);
      stopSteps.push(tls::close);
    }
    watchForUploaders(config);
    CompletableFuture<Void> ready = resourceServer.tokens().ready();
    if (resourceServer.relay() != null) {
      ready = CompletableFuture.allOf(ready, resourceServer.relay().firstReady(), endorsed);
    }
    stopSteps.push(() -> setReady(readyFile, false));
    var unused =
        ready.thenRun(
            () -> {
              setReady(readyFile, true);
              LOG.info("Propolis is ready for audience {}", config.audience());
            });
  }

  /** For a health check, which cannot tell from the open port whether clients are admitted. */
  private static void setReady(Path file, boolean ready) {
    try {
      if (ready) {
        Files.write(file, new byte[0]);
      } else {
        Files.deleteIfExists(file);
      }
    } catch (IOException e) {
      LOG.warn("Propolis cannot update {}: {}", file, Causes.describe(e));
    }
  }

  /** The interceptor costs each CONNECT a task, so a broker without uploads goes without. */
  private void watchForUploaders(ExtensionConfig settings) {
    if (settings.listeners().containsValue(ExtensionConfig.Tokenless.AUTHZ_INFO)) {
      UploaderIds uploaderIds = new UploaderIds(resourceServer);
      Services.interceptorRegistry().setConnectInboundInterceptorProvider(input -> uploaderIds);
    }
  }

  private void reconfigure(ExtensionConfig edited) throws StartException {
    // First, as it alone can fail.
    server.reconfigure(edited);
    resourceServer.tokens().reconfigure(edited);
    watchForUploaders(edited);
    boolean listenersChanged = !edited.listeners().equals(config.listeners());
    config = edited;
    if (listenersChanged) {
      resourceServer.connections().disconnectTokenless();
    }
  }

  /** Returns the authenticator for one connection. */
  public EnhancedAuthenticator newAuthenticator() {
    return new AceAuthenticator(resourceServer, tlsKeys, BrokerAdapter::of);
  }

  @Override
  public void close() {
    stopSteps.forEach(Runnable::run);
  }
}
