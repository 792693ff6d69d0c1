package dev.propolis.extension.internal.analytics;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.extension.internal.ace.QueryNotices;
import dev.propolis.extension.internal.broker.Connection;
import dev.propolis.extension.internal.sealed.Tap;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps this broker's queries as the AS has them, and hands each the sealed messages of its
 * sources. While the AS is down, those that run go on for as long as their grants last.
 */
public final class Analytics implements Tap, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Analytics.class);
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);

  private record Listed(String name, String manifestHash, long membership) {}

  private final QueryEnvironment environment;
  private final CompletableFuture<Void> endorsed;
  private final QueryNotices notices;
  private final Map<String, HostedQuery> byManifestHash = new ConcurrentHashMap<>();

  // It and the engines' threads inherit the extension's class loader, which HiveMQ's services need.
  private final Thread thread = new Thread(this::followUntilClosed, "propolis-queries");
  private boolean failing;

  private Analytics(
      QueryEnvironment environment, CompletableFuture<Void> endorsed, QueryNotices notices) {
    this.notices = notices;
    this.environment = environment;
    this.endorsed = endorsed;
  }

  /** No query takes secure memory before {@code endorsed} completes. */
  public static Analytics start(
      QueryEnvironment environment, CompletableFuture<Void> endorsed, QueryNotices notices) {
    Analytics analytics = new Analytics(environment, endorsed, notices);
    analytics.reopenQueries();
    analytics.announce();
    environment
        .metrics()
        .gauge(
            "propolis.query.queue.bytes",
            () ->
                () ->
                    analytics.byManifestHash.values().stream()
                        .mapToLong(HostedQuery::waitingBytes)
                        .sum());
    environment.relay().setTap(analytics);
    analytics.thread.setDaemon(true);
    analytics.thread.start();
    return analytics;
  }

  @Override
  public List<Pending> submit(
      Connection publisher, String origin, String topic, byte[] storedEnvelope) {
    List<Pending> pending = new ArrayList<>();
    for (HostedQuery query : byManifestHash.values()) {
      query.submit(publisher, origin, topic, storedEnvelope).ifPresent(pending::add);
    }
    return pending;
  }

  @Override
  public void close() {
    thread.interrupt();
    try {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void reopenQueries() {
    try (Stream<Path> folders = Files.list(Files.createDirectories(environment.folder()))) {
      folders.forEach(this::reopen);
    } catch (IOException e) {
      LOG.warn("Propolis cannot read {}: {}", environment.folder(), Causes.describe(e));
    }
  }

  private void reopen(Path folder) {
    try {
      HostedQuery.reopen(environment, folder, this::announce)
          .ifPresent(query -> byManifestHash.put(query.manifestHash, query));
    } catch (IOException | FormatException e) {
      LOG.warn(
          "Propolis keeps no messages for {} until the AS has answered: {}",
          folder,
          Causes.describe(e));
    }
  }

  private void followUntilClosed() {
    try {
      while (!Thread.currentThread().isInterrupted()) {
        if (!follow()) {
          Thread.sleep(POLL_INTERVAL.toMillis());
        }
      }
    } catch (InterruptedException e) {
      LOG.debug("The extension is stopping", e);
    } finally {
      // Cleared, so that each query is waited for before the TEE is closed.
      var unused = Thread.interrupted();
      byManifestHash.values().forEach(query -> query.close(/* withdrawn= */ false));
    }
  }

  /** Returns whether there is news, which the AS should have at once. */
  private boolean follow() throws InterruptedException {
    byManifestHash.values().forEach(HostedQuery::syncMessages);
    byManifestHash.values().forEach(HostedQuery::checkHealth);
    if (!endorsed.isDone()) {
      return false;
    }
    Set<Map<String, Object>> reported = reports();
    try {
      String answer =
          environment
              .server()
              .listQueries(JSONObjectUtils.toJSONString(Map.of("queries", List.copyOf(reported))))
              .get();
      adopt(
          JsonMembers.parse(answer, "list of queries")
              .objects(
                  "queries",
                  each ->
                      new Listed(
                          each.text("name"),
                          each.text("manifest_hash"),
                          each.number("membership"))));
      failing = false;
    } catch (ExecutionException | FormatException | IOException | RuntimeException e) {
      if (!failing) {
        LOG.warn("Propolis cannot get its queries from the AS: {}", Causes.describe(e));
      }
      failing = true;
    }
    return !failing && !reports().equals(reported);
  }

  private void adopt(List<Listed> listed)
      throws InterruptedException, IOException, FormatException {
    // First, as a query's successor needs its secure memory.
    for (HostedQuery query : List.copyOf(byManifestHash.values())) {
      if (listed.stream().noneMatch(each -> each.manifestHash().equals(query.manifestHash))) {
        byManifestHash.remove(query.manifestHash);
        query.close(/* withdrawn= */ true);
        LOG.info("Propolis has stopped the query {}", query.name);
      }
    }
    for (Listed each : listed) {
      HostedQuery query = byManifestHash.get(each.manifestHash());
      if (query == null) {
        query = new HostedQuery(environment, each.name(), each.manifestHash(), this::announce);
        byManifestHash.put(each.manifestHash(), query);
      }
      query.keepUp(each.membership());
    }
    announce();
  }

  private void announce() {
    notices.update(byManifestHash.values().stream().map(HostedQuery::forNotices).toList());
  }

  private Set<Map<String, Object>> reports() {
    return byManifestHash.values().stream().map(HostedQuery::report).collect(Collectors.toSet());
  }
}
