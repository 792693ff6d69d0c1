package dev.propolis.it.query;

import dev.propolis.engine.EngineSettings;
import dev.propolis.engine.LocalRun;
import dev.propolis.engine.StreamIdentity;
import dev.propolis.engine.ThrowawayRoot;
import dev.propolis.it.support.Program;
import dev.propolis.protocol.internal.stream.BatchWriter;
import dev.propolis.query.Query;
import dev.propolis.query.ResultVerifier;
import dev.propolis.query.StreamDeclaration;
import dev.propolis.query.ViolationException;
import dev.propolis.query.WindowResult;
import dev.propolis.query.internal.ManifestSigner;
import dev.propolis.query.internal.audit.LogSegment;
import dev.propolis.query.internal.audit.OutputMessage;
import dev.propolis.query.internal.manifest.Deployment;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Membership;
import dev.propolis.tee.TeeContext;
import dev.propolis.tee.TeeException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** A query on the packaged simulator under a throwaway root, with all that its TA puts out. */
public final class LocalQuery implements AutoCloseable {
  public static final Path EXAMPLES = Program.ROOT.resolve("examples/queries");

  private final Query query;
  private final ThrowawayRoot root = new ThrowawayRoot();
  private final List<byte[]> messages = new CopyOnWriteArrayList<>();
  private final List<byte[]> signedMemberships = new CopyOnWriteArrayList<>();
  private final byte[] manifest;
  private final LocalRun run;
  private Membership membership;

  /**
   * {@code principals} are the sources of each stream. A minimum comes with a silence of one hop.
   */
  public LocalQuery(TeeContext tee, Query query, int workers, int minimum, List<String> principals)
      throws Exception {
    this(tee, query, workers, minimum, principals, Map.of());
  }

  /** {@code table} has the lookup table's values by column, if the query has one. */
  LocalQuery(
      TeeContext tee,
      Query query,
      int workers,
      int minimum,
      List<String> principals,
      Map<String, List<String>> table)
      throws Exception {
    this.query = query;
    StreamIdentity identity = StreamIdentity.create(tee, root.rootKey());
    Duration silence = minimum == 0 ? Duration.ZERO : query.windowHop();
    manifest =
        ManifestSigner.sign(
            root.signer(),
            query,
            new Deployment(
                "q", ThrowawayRoot.AUDIENCE, identity.publicKey(), "results", minimum, silence),
            Instant.now());
    membership =
        Membership.first(
            Manifest.read(manifest),
            0,
            Collections.nCopies(query.streams().size(), principals),
            Instant.now());
    if (query.tableName().isPresent()) {
      membership =
          membership.withTable(
              Manifest.read(manifest).program().table().orElseThrow().encode(table),
              identity.publicKey());
    }
    signedMemberships.add(membership.sign(root.signer()));
    run =
        LocalRun.start(
            tee,
            root,
            identity,
            manifest,
            signedMemberships.get(0),
            EngineSettings.DEFAULT.withWorkers(workers),
            messages::add);
  }

  public static TeeContext simulator(Path stateDir) throws TeeException {
    return TeeContext.simulator(
        Program.ROOT.resolve("cli/target/dist/extension/propolis/native"), stateDir, 8 << 20);
  }

  public static String example(String name) throws IOException {
    return Files.readString(EXAMPLES.resolve(name + ".sql"));
  }

  public static BatchWriter writer(StreamDeclaration stream) {
    return new BatchWriter(
        stream.columns(), stream.timeColumn(), stream.lateness(), BatchWriter.Past.NONE);
  }

  public void send(String principal, StreamDeclaration stream, byte[] batch) throws Exception {
    run.send(principal, stream.topic().replace("+", principal), batch);
  }

  void changeSources(long from, Collection<String> principals) throws Exception {
    membership =
        membership.next(
            from, Collections.nCopies(query.streams().size(), principals), Instant.now());
    byte[] signed = membership.sign(root.signer());
    signedMemberships.add(signed);
    run.changeMembership(signed);
  }

  /** Returns all messages so far, once the TA has dealt with what was sent. */
  public List<byte[]> messages() throws Exception {
    run.drain();
    return List.copyOf(messages);
  }

  public List<LogSegment> segments(byte[] message) throws Exception {
    List<LogSegment> segments = new ArrayList<>();
    for (byte[] encoded : open(message).segments()) {
      segments.add(LogSegment.decode(encoded));
    }
    return segments;
  }

  public OutputMessage open(byte[] message) throws Exception {
    return OutputMessage.verify(message, Manifest.read(manifest).deployment().taKey());
  }

  public ResultVerifier verifier() throws ViolationException {
    return ResultVerifier.builder(
            root.rootKey().toByteArray(),
            manifest,
            after -> signedMemberships.stream().skip(after).toList())
        .withoutClock()
        .build();
  }

  /** Returns the results of a run whose sources have all ended. */
  List<WindowResult> results() throws Exception {
    ResultVerifier verifier = verifier();
    List<WindowResult> results = accept(verifier, messages());
    verifier.checkWhole();
    return results;
  }

  public static List<WindowResult> accept(ResultVerifier verifier, List<byte[]> messages)
      throws ViolationException {
    List<WindowResult> results = new ArrayList<>();
    for (byte[] message : messages) {
      results.addAll(verifier.accept(message));
    }
    return results;
  }

  @Override
  public void close() {
    run.close();
  }
}
