package dev.propolis.extension.internal.ace;

import com.codahale.metrics.MetricRegistry;
import com.hivemq.extension.sdk.api.services.Services;
import com.hivemq.extension.sdk.api.services.subscription.SubscriptionStore;
import com.nimbusds.jose.jwk.JWKSet;
import dev.propolis.extension.internal.SetClock;
import dev.propolis.extension.internal.as.SigningKeys;
import dev.propolis.extension.internal.as.StateFile;
import dev.propolis.extension.internal.audit.Decisions;
import dev.propolis.extension.internal.broker.FakeConnection;
import dev.propolis.extension.internal.broker.FakeQueues;
import dev.propolis.extension.internal.config.ExtensionConfig;
import dev.propolis.extension.internal.e2e.Offers;
import dev.propolis.extension.internal.feed.Feed;
import dev.propolis.extension.internal.feed.Predecessors;
import dev.propolis.extension.internal.feed.Sweeper;
import dev.propolis.extension.internal.queues.Overflows;
import dev.propolis.extension.internal.queues.ShareGroups;
import dev.propolis.extension.internal.tokens.HeldTokens;
import dev.propolis.extension.internal.tokens.Introspector;
import dev.propolis.extension.internal.tokens.Tokens;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.ace.ConfirmationKey;
import dev.propolis.protocol.internal.ace.Jwks;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.feed.ClientAuthorization;
import dev.propolis.protocol.internal.feed.FeedJson;
import dev.propolis.protocol.internal.feed.FeedPage;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * The extension's parts with no broker around them. {@code ward/#} is plain, {@code sealed/#}
 * sealed and {@code e2e/#} e2e.
 */
abstract class InProcessBroker {
  static final long ISSUED = 100;

  final SetClock clock = new SetClock();
  final FakeQueues queues = new FakeQueues();
  final FakeConnection connection = new FakeConnection("desk");
  final SigningKey serverKey = SigningKey.generate();
  final Secret tokenKey = Secret.generate();
  final Secret proofKey = Secret.generate();
  ResourceServer resourceServer;
  private final BlockingQueue<CompletableFuture<String>> polls = new LinkedBlockingQueue<>();
  private final Semaphore changes = new Semaphore(0);
  private SigningKeys keys;

  /** Returns an object that answers calls by their names, and takes any other without a word. */
  static <T> T stub(Class<T> type, Map<String, ?> answers, List<String> calls) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              calls.add(method.getName() + (arguments == null ? "" : Arrays.toString(arguments)));
              Object answer = answers.get(method.getName());
              if (answer instanceof Exception failure) {
                throw failure;
              }
              return answer == null && method.getReturnType() == Optional.class
                  ? Optional.empty()
                  : answer;
            }));
  }

  static <T> T stub(Class<T> type, Map<String, ?> answers) {
    return stub(type, answers, new ArrayList<>());
  }

  @BeforeEach
  void start(@TempDir Path state) throws Exception {
    // As the broker does for each extension that it loads.
    Field services = Services.class.getDeclaredField("services");
    services.setAccessible(true);
    services.set(
        null,
        Map.of(
            SubscriptionStore.class.getCanonicalName(),
            stub(
                SubscriptionStore.class,
                Map.of("getSubscriptions", CompletableFuture.completedFuture(Set.of())))));
    ExtensionConfig config =
        new ExtensionConfig(
            HttpsUrl.parse("https://as.example"),
            "as",
            null,
            serverKey.verifyingKey(),
            "broker",
            "secret",
            tokenKey,
            true,
            false,
            1,
            null,
            Map.of(),
            null);
    keys =
        SigningKeys.start(
            () ->
                CompletableFuture.completedFuture(
                    new JWKSet(Jwks.toJwk(serverKey.verifyingKey())).toString()),
            new StateFile(state.resolve("jwks")));
    Feed feed =
        Feed.start(
            (after, wait) -> {
              CompletableFuture<String> page = new CompletableFuture<>();
              polls.add(page);
              return page;
            },
            new StateFile(state.resolve("feed")),
            clock);
    Decisions decisions = new Decisions(new MetricRegistry(), clock);
    resourceServer =
        new ResourceServer(
            () -> config,
            new Tokens(
                config,
                keys,
                feed,
                new Introspector(token -> new CompletableFuture<>(), System::nanoTime),
                clock),
            new HeldTokens(clock),
            feed,
            new Sweeper(feed, true, decisions, clock),
            new Predecessors(
                principal -> CompletableFuture.completedFuture(List.of()),
                new StateFile(state.resolve("replaced")),
                decisions),
            new Connections(),
            new QueryNotices(),
            new ClientIds(true, feed, token -> {}),
            Offers.start(state, feed, clock),
            new ShareGroups(queues, new StateFile(state.resolve("groups")), decisions, clock),
            new Overflows(queues, new StateFile(state.resolve("dropped")), decisions),
            null,
            decisions,
            clock);
    feed.onChange(resourceServer.connections()::onChange);
    feed.onChange(page -> changes.release());
    announce(new ClientAuthorization("desk", 1, false, false, 0, 0, List.of(), List.of()));
    resourceServer.tokens().ready().join();
  }

  @AfterEach
  void stop() throws InterruptedException {
    // By its next request the feed has finished with its file.
    polls.take();
    resourceServer.feed().close();
    resourceServer.offers().close();
    keys.close();
  }

  /** Has the feed tell of a change, and the connection act on it. */
  void announce(ClientAuthorization authorization) throws InterruptedException {
    polls
        .take()
        .complete(
            FeedJson.write(
                new FeedPage(
                    authorization.revision(),
                    false,
                    List.of(authorization),
                    List.of(),
                    Optional.empty())));
    changes.acquire();
    connection.runTasks();
  }

  static List<Rule> rules(String... filters) throws FormatException {
    List<Rule> rules = new ArrayList<>();
    for (String filter : filters) {
      for (Action action : Action.values()) {
        rules.add(new Rule(action, TopicFilter.of(filter)));
      }
    }
    return rules;
  }

  static ClientAuthorization holding(String... filters) throws FormatException {
    return new ClientAuthorization(
        "desk",
        ISSUED + 1,
        false,
        false,
        0,
        0,
        rules(filters).stream()
            .map(rule -> new ClientAuthorization.Right(rule, Optional.empty()))
            .toList(),
        List.of());
  }

  static ClientAuthorization revoked(String name) {
    return new ClientAuthorization(name, ISSUED + 1, true, false, 0, 0, List.of(), List.of());
  }

  /** Returns a token for an hour, which has all three subtrees but {@code ward/billing}. */
  TokenClaims token(String name) throws FormatException {
    return new TokenClaims(
        "as",
        "broker",
        name,
        "id",
        clock.instant(),
        clock.instant().plusSeconds(3600),
        new ConfirmationKey.Symmetric(proofKey),
        new Policy(
            rules("ward/#", "sealed/#", "e2e/#"),
            rules("ward/billing"),
            List.of(
                new Protection(TopicFilter.of("sealed/#"), ProtectionLevel.SEALED),
                new Protection(TopicFilter.of("e2e/#"), ProtectionLevel.E2E))),
        ISSUED,
        Optional.empty());
  }
}
