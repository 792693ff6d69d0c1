package dev.propolis.it.query;

import static org.awaitility.Awaitility.await;

import dev.propolis.engine.Condition;
import dev.propolis.engine.EngineException;
import dev.propolis.engine.EngineSettings;
import dev.propolis.engine.QueryEngine;
import dev.propolis.engine.StreamIdentity;
import dev.propolis.engine.ThrowawayRoot;
import dev.propolis.engine.kept.KeptRun;
import dev.propolis.engine.kept.QueryFolder;
import dev.propolis.it.support.Program;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.query.Query;
import dev.propolis.query.ResultVerifier;
import dev.propolis.query.WindowResult;
import dev.propolis.query.internal.ManifestSigner;
import dev.propolis.query.internal.manifest.Deployment;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Membership;
import dev.propolis.tee.TeeContext;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A query as a broker hosts it, with its kept messages and snapshots, and a consumer. Its time
 * passes only when a test says so, since the TA takes the time from its grant.
 */
final class KeptQuery implements AutoCloseable {
  static final long START = 1_700_000_400_000L;
  private static final Bytes RUN = Bytes.copyOf(new byte[Provenance.RUN_SIZE]);
  private static final String OUTPUT = "results";

  private record Kept(String origin, long sentAt, Bytes payload) {}

  final List<WindowResult> results = new ArrayList<>();

  private final ThrowawayRoot root = new ThrowawayRoot();
  private final Map<Integer, ThrowawayRoot.Link> links = new ConcurrentHashMap<>();
  private final Queue<byte[]> output = new ConcurrentLinkedQueue<>();
  private final List<Kept> acknowledged = new CopyOnWriteArrayList<>();
  private final TeeContext tee;
  private final Path dir;
  private final EngineSettings settings;
  private final StreamIdentity identity;
  private final byte[] manifest;
  private final byte[] membership;
  private final ResultVerifier verifier;
  private QueryFolder folder;
  private KeptRun run;
  private long now = START;

  /** The query has one stream, on {@code s/+}. A silence of zero is the default. */
  KeptQuery(
      TeeContext tee,
      Path parent,
      Query query,
      int workers,
      int minimum,
      Duration silence,
      List<String> sources)
      throws Exception {
    this.tee = tee;
    dir = Files.createTempDirectory(parent, "query");
    settings = EngineSettings.DEFAULT.withWorkers(workers).withArenaBytes(1 << 20);
    identity = StreamIdentity.create(tee, root.rootKey());
    Instant deployed = Instant.ofEpochMilli(START);
    manifest =
        ManifestSigner.sign(
            root.signer(),
            query,
            new Deployment(
                "q", ThrowawayRoot.AUDIENCE, identity.publicKey(), OUTPUT, minimum, silence),
            deployed);
    membership =
        Membership.first(Manifest.read(manifest), 0, List.of(sources), deployed)
            .sign(root.signer());
    verifier =
        ResultVerifier.builder(
                root.rootKey().toByteArray(),
                manifest,
                after -> after == 0 ? List.of(membership) : List.of())
            .withoutClock()
            .build();
    folder = new QueryFolder(dir, Long.MAX_VALUE);
    start();
  }

  long now() {
    return now;
  }

  long bound() throws FormatException {
    return Manifest.read(manifest).bound();
  }

  void acknowledge(String origin, long sentAt, byte[] payload) throws IOException {
    acknowledged.add(new Kept(origin, sentAt, Bytes.copyOf(payload)));
    keep(acknowledged.size() - 1);
  }

  /** Lets the TA deal with all that is kept, and again once this much time has passed. */
  void pass(long millis) throws Exception {
    awaitIdle();
    now += millis;
    if (run != null) {
      run.engine().renew(grant()).get();
    }
    awaitIdle();
  }

  boolean isRunning() {
    return run != null;
  }

  Condition condition() throws Exception {
    return run.engine().condition().get();
  }

  QueryFolder.Snapshot snapshot() throws Exception {
    CompletableFuture<Void> saved = run.save();
    run.engine().drain().get();
    saved.get();
    return folder.snapshot().orElseThrow();
  }

  /** Ends the run wherever it is. Nothing is saved, and the folder is opened anew. */
  void kill() throws IOException {
    close();
    folder = new QueryFolder(dir, Long.MAX_VALUE);
  }

  void start() throws Exception {
    Optional<QueryFolder.Snapshot> snapshot = folder.snapshot();
    start(
        snapshot.map(QueryFolder.Snapshot::state),
        snapshot.map(QueryFolder.Snapshot::position).orElse(0L));
  }

  /** Does as a hostile host could: goes back to a snapshot, and gives it every message again. */
  void rollBackTo(QueryFolder.Snapshot snapshot) throws Exception {
    close();
    folder.delete();
    folder = new QueryFolder(dir, Long.MAX_VALUE);
    for (int number = 0; number < acknowledged.size(); number++) {
      keep(number);
    }
    start(Optional.of(snapshot.state()), 0);
    snapshot();
  }

  @Override
  public void close() throws IOException {
    if (run != null) {
      run.close();
      run = null;
    }
    folder.close();
  }

  private void start(Optional<Bytes> state, long position) throws Exception {
    StandInRelay relay = new StandInRelay();
    QueryEngine.Terms terms =
        new QueryEngine.Terms(
            root.rootKey(),
            identity,
            Bytes.copyOf(manifest),
            Bytes.copyOf(membership),
            grant(),
            state);
    run = new KeptRun(tee, terms, position, List.of(), settings, folder, relay, relay);
  }

  /** A message's number, padded to its size, stands for its stored envelope. */
  private void keep(int number) throws IOException {
    String origin = acknowledged.get(number).origin;
    folder
        .log()
        .append(
            origin,
            "s/" + origin,
            ByteBuffer.allocate(Integer.BYTES + acknowledged.get(number).payload.length())
                .putInt(number)
                .array());
    folder.log().flush();
  }

  private void awaitIdle() throws Exception {
    if (run != null) {
      await()
          .atMost(Program.PATIENCE)
          .pollInSameThread()
          .pollDelay(Duration.ZERO)
          .pollInterval(Duration.ofMillis(1))
          .until(() -> run.waitingBytes() == 0 || run.engine().end().isPresent());
      run.engine().drain().get();
    }
    while (!output.isEmpty()) {
      results.addAll(verifier.accept(output.remove()));
    }
  }

  private Bytes grant() throws FormatException {
    return Bytes.copyOf(
        root.grant(
            "q", ThrowawayRoot.AUDIENCE, identity.publicKey(), OUTPUT, Instant.ofEpochMilli(now)));
  }

  private final class StandInRelay implements KeptRun.Relay, QueryEngine.Host {
    @Override
    public void open(int worker, String topic, byte[] storedEnvelope, KeptRun.Opening answer) {
      int number = ByteBuffer.wrap(storedEnvelope).getInt();
      Kept kept = acknowledged.get(number);
      Provenance provenance =
          new Provenance(
              false,
              false,
              false,
              kept.origin,
              RUN,
              number + 1L,
              Instant.ofEpochMilli(kept.sentAt),
              null);
      try {
        answer.onOpened(links.get(worker).seal(topic, provenance, kept.payload.toByteArray()));
      } catch (FormatException e) {
        answer.onFailed(e.getMessage());
      }
    }

    @Override
    public void onHello(int worker, byte[] hello) throws EngineException {
      try {
        links.put(worker, root.accept(hello));
      } catch (FormatException | NotAuthenticException e) {
        throw new EngineException("the hello is refused", e);
      }
    }

    @Override
    public void publish(byte[] upEnvelope) throws EngineException {
      try {
        output.add(links.get(0).open(OUTPUT, upEnvelope));
      } catch (FormatException | NotAuthenticException e) {
        throw new EngineException("the output does not open", e);
      }
    }

    @Override
    public void onLoss(String what) {
      // The results must say it.
    }
  }
}
