package dev.propolis.bench.stream;

import dev.propolis.bench.Plan;
import dev.propolis.engine.EngineSettings;
import dev.propolis.engine.LocalRun;
import dev.propolis.engine.StreamIdentity;
import dev.propolis.engine.ThrowawayRoot;
import dev.propolis.it.support.Program;
import dev.propolis.query.Query;
import dev.propolis.query.ResultVerifier;
import dev.propolis.query.ViolationException;
import dev.propolis.query.WindowResult;
import dev.propolis.query.internal.ManifestSigner;
import dev.propolis.query.internal.manifest.Deployment;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Membership;
import dev.propolis.tee.TeeContext;
import dev.propolis.tee.TeeException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** A workload through the stream TA: from sealed batches in memory to verified results. */
final class TaRun {
  private static final Path NATIVE =
      Program.ROOT.resolve("cli/target/dist/extension/propolis/native");
  private static final int JOIN_ARENA_BYTES = 160 << 20;

  private final Workload workload;
  private final List<String> sources;
  private final List<Workload.Batch> batches;
  private Duration longestDelay = Duration.ZERO;

  TaRun(Workload workload, int sourceCount, int batchSize) throws Exception {
    this.workload = workload;
    sources = IntStream.range(0, sourceCount).mapToObj(i -> "source" + i).toList();
    batches = workload.batches(sources, batchSize);
  }

  static TeeContext tee(Path dir) throws TeeException {
    return Plan.ON_BOARD
        ? TeeContext.optee(NATIVE, "libteec.so.2")
        : TeeContext.simulator(NATIVE, dir, JOIN_ARENA_BYTES + (2 << 20));
  }

  /** The TA's own objects behind the client API, in this process. */
  static TeeContext direct(String variant) throws TeeException {
    return TeeContext.optee(
        NATIVE, Program.ROOT.resolve("ta/target/bench/libstream-" + variant + ".so").toString());
  }

  /** From the arrival of a window's last watermark until its result left the TA. */
  Duration longestDelay() {
    return longestDelay;
  }

  /** Starts a new run, and returns millions of events a second. */
  double measure(TeeContext tee, int workers) throws Exception {
    ThrowawayRoot root = new ThrowawayRoot();
    StreamIdentity identity = StreamIdentity.create(tee, root.rootKey());
    byte[] manifest =
        ManifestSigner.sign(
            root.signer(),
            Query.parse(workload.pipeline.sql("")),
            new Deployment(
                "q", ThrowawayRoot.AUDIENCE, identity.publicKey(), "results", 0, Duration.ZERO),
            Instant.now());
    byte[] membership =
        Membership.first(
                Manifest.read(manifest),
                0,
                Collections.nCopies(workload.events.length, sources),
                Instant.now())
            .sign(root.signer());
    ResultVerifier verifier =
        ResultVerifier.builder(
                root.rootKey().toByteArray(),
                manifest,
                after -> after == 0 ? List.of(membership) : List.of())
            .build();
    List<WindowResult> results = new ArrayList<>();
    EngineSettings settings = EngineSettings.DEFAULT.withWorkers(workers);
    long nanos;
    try (LocalRun run =
        LocalRun.start(
            tee,
            root,
            identity,
            manifest,
            membership,
            workload.pipeline == Pipeline.JOIN
                ? settings.withArenaBytes(JOIN_ARENA_BYTES)
                : settings,
            message -> results.addAll(verify(verifier, message)))) {
      List<LocalRun.Sealed> sealed = new ArrayList<>();
      for (Workload.Batch batch : batches) {
        sealed.addAll(run.seal(batch.source, batch.stream, batch.payload));
      }
      System.gc();
      long start = System.nanoTime();
      for (LocalRun.Sealed batch : sealed) {
        run.send(batch);
      }
      run.drain();
      nanos = System.nanoTime() - start;
    }
    verifier.checkWhole();
    workload.check(results);
    results.forEach(
        result -> longestDelay = Collections.max(List.of(longestDelay, result.outputDelay())));
    return workload.millionsPerSecond(workload.windows, nanos);
  }

  private static List<WindowResult> verify(ResultVerifier verifier, byte[] message) {
    try {
      return verifier.accept(message);
    } catch (ViolationException e) {
      throw new AssertionError(e);
    }
  }
}
