package dev.propolis.extension.internal.analytics;

import dev.propolis.engine.Condition;
import dev.propolis.engine.EngineException;
import dev.propolis.engine.QueryEngine;
import dev.propolis.engine.SnapshotException;
import dev.propolis.engine.kept.KeptRun;
import dev.propolis.engine.kept.LostEntriesException;
import dev.propolis.engine.kept.QueryFolder;
import dev.propolis.extension.internal.ace.QueryNotices;
import dev.propolis.extension.internal.broker.Connection;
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
import dev.propolis.query.internal.manifest.Membership;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One deployed query, through all of its runs: it keeps its messages, starts a run, renews its
 * grant, applies each change of membership, and starts another when that fails. But for {@link
 * #submit} and {@link #waitingBytes}, one thread calls it.
 */
final class HostedQuery {
  private static final Logger LOG = LoggerFactory.getLogger(HostedQuery.class);
  private static final Duration FIRST_RETRY = Duration.ofSeconds(1);
  private static final Duration LONGEST_RETRY = Duration.ofSeconds(30);

  /** Beyond this, each source's connection pauses until its batch has been taken. */
  private static final long CROWDED_BYTES = 8 << 20;

  /** Up to this, no source is held to account, which saves waking its thread for each message. */
  private static final long UNCOUNTED_BYTES = 2 << 20;

  private record Fetched(Bytes manifest, List<Bytes> memberships, int last, Bytes grant) {}

  private record Running(KeptRun run, RelayHost host) {
    QueryEngine engine() {
      return run.engine();
    }
  }

  final String name;
  final String manifestHash;
  private final QueryEnvironment environment;
  private final Path path;
  private final QueryFolder folder;
  private final Losses losses;
  private final Runnable onNewInputs;
  private volatile Inputs inputs;
  private volatile @Nullable Running running;
  private volatile @Nullable Condition condition;
  private volatile int appliedMembership;
  private @Nullable String failure;
  private String outputTopic = "";
  private Duration retryWait = FIRST_RETRY;
  private long retryAtNanos = System.nanoTime();
  private long startedAtNanos;
  private long renewAtNanos;
  private int membership;

  HostedQuery(QueryEnvironment environment, String name, String manifestHash, Runnable onNewInputs)
      throws IOException, FormatException {
    this.onNewInputs = onNewInputs;
    this.environment = environment;
    this.name = Printable.of(name);
    this.manifestHash = manifestHash;
    // Encoding it anew keeps the AS's text from being a path.
    path = environment.folder().resolve(decode(manifestHash).toString());
    folder = new QueryFolder(path, environment.maxKeptBytes());
    losses = new Losses(this.name, environment.metrics());
    inputs = new Inputs(name, List.of(), Set.of());
  }

  /** Returns the query that an earlier start of the broker has left in this folder. */
  static Optional<HostedQuery> reopen(QueryEnvironment environment, Path path, Runnable onNewInputs)
      throws IOException, FormatException {
    Optional<Inputs> inputs = Inputs.read(path);
    if (inputs.isEmpty()) {
      return Optional.empty();
    }
    HostedQuery query =
        new HostedQuery(
            environment, inputs.get().query(), String.valueOf(path.getFileName()), onNewInputs);
    query.inputs = inputs.get();
    return Optional.of(query);
  }

  /** Keeps the message, if the query reads it, whether or not a run is there to take it. */
  Optional<Tap.Pending> submit(
      Connection publisher, String origin, String topic, byte[] storedEnvelope) {
    Running current = running;
    if (!inputs.include(origin, topic)
        && (current == null || current.engine().destinations(origin, topic).isEmpty())) {
      return Optional.empty();
    }
    try {
      long position = folder.log().append(origin, topic, storedEnvelope);
      publisher.beforeNextPacket(this::writeMessages);
      return current == null
          ? Optional.empty()
          : pendingIn(current.run(), origin, position, storedEnvelope.length);
    } catch (IOException e) {
      noteLoss(origin, e);
      return Optional.empty();
    }
  }

  private static Optional<Tap.Pending> pendingIn(
      KeptRun run, String origin, long position, int size) {
    long waiting = run.waitingBytes();
    return waiting <= UNCOUNTED_BYTES
        ? Optional.empty()
        : Optional.of(
            new Tap.Pending(
                waiting > CROWDED_BYTES ? Tap.PAUSING_WEIGHT : size,
                run.whenTaken(origin, position)));
  }

  /** The first of the publishers that a thread has in hand writes the messages of them all. */
  private void writeMessages() {
    try {
      folder.log().flush();
    } catch (LostEntriesException e) {
      e.origins().forEach(origin -> noteLoss(origin, e));
      Optional.ofNullable(running).ifPresent(current -> current.run().onLost(e));
    }
  }

  private void noteLoss(String origin, IOException cause) {
    losses.note("a message from " + origin + " is lost: " + Causes.describe(cause));
  }

  QueryNotices.Query forNotices() {
    return new QueryNotices.Query(manifestHash, inputs.principals(), outputTopic);
  }

  long waitingBytes() {
    Running current = running;
    return current == null ? 0 : current.run().waitingBytes();
  }

  void syncMessages() {
    try {
      folder.log().sync();
    } catch (IOException e) {
      losses.note("its messages may not outlast a power cut: " + Causes.describe(e));
    }
  }

  void checkHealth() {
    Running current = running;
    if (current == null) {
      return;
    }
    Optional<EngineException> end = current.engine().end();
    if (end.isEmpty()) {
      var unused = current.engine().condition().thenAccept(now -> condition = now);
      return;
    }
    if (System.nanoTime() - startedAtNanos > LONGEST_RETRY.toNanos()) {
      retryWait = FIRST_RETRY;
    }
    fail(end.get());
  }

  void keepUp(long latestMembership) throws InterruptedException {
    Running current = running;
    try {
      if (current == null && isPast(retryAtNanos)) {
        try {
          start(folder.snapshot().orElse(null));
        } catch (SnapshotException e) {
          losses.note("the open windows are incomplete: " + e.getMessage());
          folder.discardSnapshot();
          start(null);
        }
      } else if (current != null && (membership < latestMembership || isPast(renewAtNanos))) {
        update(current, fetch(membership));
      }
    } catch (IOException
        | ExecutionException
        | FormatException
        | NotAuthenticException
        | EngineException e) {
      // A run outlives a failed request for as long as its grant does.
      if (current == null) {
        fail(e);
      }
    }
  }

  Map<String, Object> report() {
    Map<String, Object> report = new HashMap<>(Map.of("manifest_hash", manifestHash));
    Running current = running;
    if (current == null) {
      report.putAll(
          failure == null
              ? Map.of("state", "starting")
              : Map.of("state", "failed", "cause", failure));
      return report;
    }
    report.put("state", current.engine().isFinished() ? "finished" : "running");
    report.put("membership", appliedMembership);
    Condition now = condition;
    if (now != null) {
      report.put("live", now.live());
      now.describe().ifPresent(notes -> report.put("cause", notes));
    }
    return report;
  }

  /** Ends the query with the broker, or if it is {@code withdrawn}, for good. */
  void close(boolean withdrawn) {
    stop();
    try (folder) {
      if (withdrawn) {
        folder.delete();
      }
    } catch (IOException e) {
      LOG.warn("Propolis cannot tidy {}: {}", path, Causes.describe(e));
    }
  }

  private void stop() {
    Running current = running;
    running = null;
    condition = null;
    if (current != null) {
      current.run().close();
      current.host().close();
    }
  }

  private void start(QueryFolder.@Nullable Snapshot snapshot)
      throws InterruptedException,
          IOException,
          ExecutionException,
          FormatException,
          NotAuthenticException,
          EngineException {
    Fetched fetched = fetch(snapshot == null ? 0 : versionOf(snapshot.membership()));
    Manifest manifest = Manifest.read(fetched.manifest().toByteArray());
    if (!manifest.deployment().taKey().equals(environment.identity().publicKey())) {
      throw new EngineException(
          "another stream TA is enrolled; this broker's has the key "
              + environment.identity().publicKey());
    }
    List<Bytes> versions =
        Stream.concat(
                Stream.ofNullable(snapshot).map(QueryFolder.Snapshot::membership),
                fetched.memberships().stream())
            .toList();
    if (versionOf(versions.get(0)) + versions.size() - 1 != fetched.last()) {
      throw new SnapshotException("the AS no longer has the memberships that followed it");
    }
    outputTopic = manifest.deployment().outputTopic();
    adopt(Inputs.of(manifest, versions));
    planRenewal(fetched.grant());
    QueryEngine.Terms terms =
        new QueryEngine.Terms(
            environment.root(),
            environment.identity(),
            fetched.manifest(),
            versions.get(0),
            fetched.grant(),
            Optional.ofNullable(snapshot).map(QueryFolder.Snapshot::state));
    RelayHost host = new RelayHost(environment, manifest.deployment(), losses);
    try {
      running =
          new Running(
              new KeptRun(
                  environment.relay().tee(),
                  terms,
                  snapshot == null ? 0 : snapshot.position(),
                  versions.subList(1, versions.size()),
                  environment.settings(),
                  folder,
                  host,
                  host),
              host);
    } catch (EngineException | RuntimeException e) {
      host.close();
      throw e;
    }
    membership = fetched.last();
    appliedMembership = membership;
    startedAtNanos = System.nanoTime();
    failure = null;
    LOG.info("Propolis runs the query {}", name);
  }

  private void update(Running current, Fetched fetched)
      throws IOException, FormatException, NotAuthenticException {
    // If one of these fails, so does the run.
    for (Bytes next : fetched.memberships()) {
      int version = versionOf(next);
      var unused =
          current.engine().changeMembership(next).thenRun(() -> appliedMembership = version);
    }
    membership = fetched.last();
    if (isPast(renewAtNanos)) {
      planRenewal(fetched.grant());
      var unused = current.engine().renew(fetched.grant());
    }
    if (!fetched.memberships().isEmpty()) {
      adopt(Inputs.of(Manifest.read(fetched.manifest().toByteArray()), fetched.memberships()));
    }
  }

  private void adopt(Inputs newer) throws IOException {
    inputs = newer;
    onNewInputs.run();
    newer.write(path);
  }

  private static int versionOf(Bytes membership) throws FormatException {
    return Membership.read(membership.toByteArray()).version();
  }

  private void planRenewal(Bytes signedGrant) throws FormatException, NotAuthenticException {
    Grant grant = SignedGrant.parse(signedGrant.toByteArray()).verify(environment.root()).get();
    renewAtNanos =
        System.nanoTime() + Duration.between(grant.issuedAt(), grant.expiresAt()).toNanos() / 2;
  }

  private Fetched fetch(int afterVersion)
      throws InterruptedException, ExecutionException, FormatException {
    JsonMembers json =
        JsonMembers.parse(environment.server().fetchQuery(name, afterVersion).get(), "query");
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
    environment.metrics().counter("propolis.query.failures").inc();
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
