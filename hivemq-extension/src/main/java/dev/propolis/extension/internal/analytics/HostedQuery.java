package dev.propolis.extension.internal.analytics;

import dev.propolis.engine.EngineException;
import dev.propolis.engine.QueryEngine;
import dev.propolis.extension.internal.sealed.Tap;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.query.internal.manifest.Manifest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One deployed query, through all of its runs: it starts one, renews its grant, applies each change
 * of membership, and starts another when that fails. But for {@link #offer} and {@link
 * #waitingBytes}, one thread calls it.
 */
final class HostedQuery {
  private static final Logger LOG = LoggerFactory.getLogger(HostedQuery.class);
  private static final Duration FIRST_RETRY = Duration.ofSeconds(1);
  private static final Duration LONGEST_RETRY = Duration.ofSeconds(30);

  private record Fetched(Bytes manifest, List<Bytes> memberships, int last, Bytes grant) {}

  final String name;
  final String manifestHash;
  private final Site site;
  private volatile @Nullable QueryRun run;
  private @Nullable String failure;
  private Duration retryWait = FIRST_RETRY;
  private long retryAtNanos = System.nanoTime();
  private long startedAtNanos;
  private long renewAtNanos;
  private int membership;

  HostedQuery(Site site, String name, String manifestHash) {
    this.site = site;
    this.name = Printable.of(name);
    this.manifestHash = manifestHash;
  }

  List<Tap.Pending> offer(String origin, String topic, byte[] storedEnvelope) {
    QueryRun current = run;
    return current == null ? List.of() : current.offer(origin, topic, storedEnvelope);
  }

  long waitingBytes() {
    QueryRun current = run;
    return current == null ? 0 : current.waitingBytes();
  }

  void checkHealth() {
    Optional.ofNullable(run)
        .flatMap(current -> current.engine.end())
        .ifPresent(
            cause -> {
              if (System.nanoTime() - startedAtNanos > LONGEST_RETRY.toNanos()) {
                retryWait = FIRST_RETRY;
              }
              fail(cause);
            });
  }

  void keepUp(long latestMembership) throws InterruptedException {
    QueryRun current = run;
    try {
      if (current == null && isPast(retryAtNanos)) {
        start(fetch(0));
      } else if (current != null && (membership < latestMembership || isPast(renewAtNanos))) {
        update(current, fetch(membership));
      }
    } catch (ExecutionException | FormatException | NotAuthenticException | EngineException e) {
      // A run outlives a failed request for as long as its grant does.
      if (current == null) {
        fail(e);
      }
    }
  }

  Map<String, Object> report() {
    QueryRun current = run;
    if (current != null) {
      return Map.of(
          "manifest_hash",
          manifestHash,
          "state",
          current.engine.isFinished() ? "finished" : "running",
          "membership",
          current.appliedMembership());
    }
    return failure == null
        ? Map.of("manifest_hash", manifestHash, "state", "starting")
        : Map.of("manifest_hash", manifestHash, "state", "failed", "cause", failure);
  }

  void stop() {
    QueryRun current = run;
    run = null;
    if (current != null) {
      current.close();
    }
  }

  private void start(Fetched fetched)
      throws FormatException, NotAuthenticException, EngineException {
    Manifest manifest = Manifest.read(fetched.manifest().toByteArray());
    if (!manifest.deployment().taKey().equals(site.identity().publicKey())) {
      throw new EngineException(
          "another stream TA is enrolled; this broker's has the key "
              + site.identity().publicKey());
    }
    planRenewal(fetched.grant());
    List<Bytes> memberships = fetched.memberships();
    QueryRun started =
        new QueryRun(
            site,
            manifest.deployment(),
            new QueryEngine.Terms(
                site.root(),
                site.identity(),
                fetched.manifest(),
                memberships.get(0),
                fetched.grant()));
    started.changeMembership(memberships.subList(1, memberships.size()), fetched.last());
    membership = fetched.last();
    startedAtNanos = System.nanoTime();
    failure = null;
    run = started;
    LOG.info("Propolis runs the query {}", name);
  }

  private void update(QueryRun current, Fetched fetched)
      throws FormatException, NotAuthenticException {
    current.changeMembership(fetched.memberships(), fetched.last());
    membership = fetched.last();
    if (isPast(renewAtNanos)) {
      planRenewal(fetched.grant());
      // If it fails, so does the run.
      var unused = current.engine.renew(fetched.grant());
    }
  }

  private void planRenewal(Bytes signedGrant) throws FormatException, NotAuthenticException {
    Grant grant = SignedGrant.parse(signedGrant.toByteArray()).verify(site.root());
    renewAtNanos =
        System.nanoTime() + Duration.between(grant.issuedAt(), grant.expiresAt()).toNanos() / 2;
  }

  private Fetched fetch(int afterVersion)
      throws InterruptedException, ExecutionException, FormatException {
    JsonMembers json =
        JsonMembers.parse(site.server().fetchQuery(name, afterVersion).get(), "query");
    Bytes manifest = decode(json.text("manifest"));
    if (!Manifest.read(manifest.toByteArray()).hash().toString().equals(manifestHash)) {
      throw new FormatException("it has been deployed anew");
    }
    List<Bytes> memberships = new ArrayList<>();
    for (String text : json.texts("memberships")) {
      memberships.add(decode(text));
    }
    return new Fetched(
        manifest, memberships, (int) json.number("last"), decode(json.text("grant")));
  }

  private void fail(Exception cause) {
    stop();
    String description =
        cause instanceof EngineException
            ? Printable.of(cause.getMessage())
            : Causes.describe(cause);
    if (!description.equals(failure)) {
      LOG.error("Propolis cannot run the query {}, and will try again: {}", name, description);
    }
    site.metrics().counter("propolis.query.failures").inc();
    failure = description;
    retryAtNanos = System.nanoTime() + retryWait.toNanos();
    retryWait = Collections.min(List.of(retryWait.multipliedBy(2), LONGEST_RETRY));
  }

  private static Bytes decode(String text) throws FormatException {
    return Bytes.copyOf(Base64Url.decode(text, "query"));
  }

  private static boolean isPast(long nanos) {
    return System.nanoTime() - nanos >= 0;
  }
}
