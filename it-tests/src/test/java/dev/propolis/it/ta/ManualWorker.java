package dev.propolis.it.ta;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.engine.ThrowawayRoot;
import dev.propolis.engine.internal.ta.Answer;
import dev.propolis.engine.internal.ta.Hint;
import dev.propolis.engine.internal.ta.Operation;
import dev.propolis.engine.internal.ta.Status;
import dev.propolis.engine.internal.ta.StreamTa;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.query.ResultVerifier;
import dev.propolis.query.ViolationException;
import dev.propolis.query.WindowResult;
import dev.propolis.query.internal.manifest.Membership;
import dev.propolis.query.internal.manifest.Program;
import dev.propolis.query.internal.manifest.Step;
import dev.propolis.tee.TeeContext;
import dev.propolis.tee.TeeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A control plane that does only what a test tells it, honest or not. */
final class ManualWorker implements AutoCloseable {
  static final int ARENA_BYTES = 256 << 10;

  final StreamTa ta;
  final Program program;
  final byte[] run;

  /** Worker 0's signed messages, or another's partials. */
  final List<byte[]> sent = new ArrayList<>();

  private final SignedQuery query;
  private final int worker;
  private final Instant started = Instant.now();
  ThrowawayRoot.Link relay;

  ManualWorker(Tee tee, SignedQuery query) throws Exception {
    this(tee.context, query, 0, 1, new byte[Operation.RUN_ID_SIZE]);
  }

  ManualWorker(TeeContext tee, SignedQuery query, int worker, int workers, byte[] runOfWorker0)
      throws Exception {
    this(tee, query, worker, workers, runOfWorker0, ARENA_BYTES);
  }

  ManualWorker(
      TeeContext tee,
      SignedQuery query,
      int worker,
      int workers,
      byte[] runOfWorker0,
      int arenaBytes)
      throws Exception {
    this.query = query;
    this.worker = worker;
    program = query.manifest.program();
    ta = StreamTa.open(tee, SignedQuery.ROOT.rootKey());
    run =
        accepted(
                Operation.start(
                    query.identity.wrapped().toByteArray(),
                    worker,
                    workers,
                    runOfWorker0,
                    arenaBytes,
                    query.encoded,
                    query.memberships.get(0)))
            .body();
    relay = hello();
  }

  ThrowawayRoot.Link hello() throws Exception {
    return SignedQuery.ROOT.accept(accepted(Operation.hello(query.grant())).hello());
  }

  static Answer require(Answer answer, String what) {
    assertThat(answer.status()).as(what).isEqualTo(Status.OK);
    return answer;
  }

  Answer accepted(Operation operation) throws TeeException, FormatException {
    return require(ta.call(operation), "an honest operation");
  }

  /** Runs the operations in one call. */
  List<Status> statuses(Operation... operations) throws TeeException, FormatException {
    return ta.call(List.of(operations)).stream().map(Answer::status).toList();
  }

  void refuses(Status status, Operation operation) throws TeeException, FormatException {
    assertThat(ta.call(operation).status()).isEqualTo(status);
  }

  /** Returns the INGEST of a batch that the source with this id has sent. */
  Operation ingest(int source, Readings batch) throws FormatException {
    return ingest(source, batch.encode(), batch.sentAt(started));
  }

  Operation ingest(int source, byte[] payload, Instant sentAt) throws FormatException {
    return Operation.ingest(
        source,
        Hint.NONE,
        Readings.TOPIC,
        relay.seal(principalOf(source), Readings.TOPIC, payload, sentAt));
  }

  /** Ingests a batch, and takes each of its segments through its steps. */
  void feed(int source, Readings batch) throws Exception {
    feed(ingest(source, batch));
  }

  void feed(Operation ingest) throws Exception {
    Answer.Ingested ingested = accepted(ingest).ingested();
    for (int i = 0; i < ingested.segments(); i++) {
      fold(cut(ingested.reference()));
    }
  }

  long cut(long batch) throws TeeException, FormatException {
    return accepted(Operation.segment(batch, Hint.NONE)).reference();
  }

  void fold(long segment) throws TeeException, FormatException {
    if (segment != 0) {
      runSteps(new HashMap<>(Map.of(0, segment)), false);
    }
  }

  /** Closes the next window, and perhaps more, and sends the result. */
  void release(long limit) throws Exception {
    finish(accepted(Operation.close(limit)).closed());
  }

  void finish(Answer.Closed closed) throws Exception {
    compute(closed);
    flush();
  }

  /** Makes the result of a close ready. */
  void compute(Answer.Closed closed) throws Exception {
    if (!closed.folds().isEmpty()) {
      Map<Integer, Long> references = new HashMap<>();
      for (int fold : program.nodesOf(Step.Phase.FOLD)) {
        references.put(fold, closed.folds().get(references.size()));
      }
      runSteps(references, true);
      accepted(Operation.result(requireNonNull(references.get(program.nodes() - 1))));
    }
  }

  void flush() throws Exception {
    Answer answer;
    do {
      answer = accepted(Operation.output());
      sent.add(
          worker == 0 ? relay.open(SignedQuery.OUTPUT_TOPIC, answer.message()) : answer.message());
    } while (answer.hasMore());
  }

  List<byte[]> save() throws TeeException, FormatException {
    List<byte[]> chunks = new ArrayList<>();
    Answer answer;
    do {
      answer = accepted(Operation.save());
      chunks.add(answer.message());
    } while (answer.hasMore());
    return chunks;
  }

  /** Loads a snapshot, and sends the checkpoint that follows. */
  void load(List<byte[]> chunks) throws Exception {
    for (byte[] chunk : chunks) {
      accepted(Operation.load(chunk));
    }
    flush();
  }

  /** Returns what a consumer makes of all that was sent, such as "0: COMPLETE [[7]]". */
  List<String> verified() throws ViolationException {
    return verify(query.verifier(), sent);
  }

  static List<String> verify(ResultVerifier verifier, List<byte[]> messages)
      throws ViolationException {
    List<String> results = new ArrayList<>();
    for (byte[] message : messages) {
      verifier.accept(message).forEach(result -> results.add(describe(result)));
      verifier.checkAlive();
    }
    return results;
  }

  @Override
  public void close() {
    ta.close();
  }

  private static String describe(WindowResult result) {
    return result.start().getEpochSecond()
        + (result.windows() > 1 ? " and " + (result.windows() - 1) + " more" : "")
        + ": "
        + result.status()
        + (result.rows().isEmpty()
            ? ""
            : " " + result.rows().stream().map(WindowResult.Row::values).toList())
        + (result.leftOut().isEmpty() ? "" : " without " + result.leftOut())
        + (result.lateEvents() == 0 ? "" : ", " + result.lateEvents() + " late")
        + result.faults().stream()
            .filter(faults -> faults.outOfRangeEvents() + faults.otherMessages() > 0)
            .map(faults -> ", " + faults)
            .collect(Collectors.joining());
  }

  private void runSteps(Map<Integer, Long> references, boolean afterClose)
      throws TeeException, FormatException {
    for (int node = program.streams().size(); node < program.nodes(); node++) {
      Step step = program.step(node);
      if ((step.phase() == Step.Phase.WINDOW) == afterClose) {
        long[] inputs =
            step.inputs().stream()
                .mapToLong(input -> requireNonNull(references.get(input)))
                .toArray();
        references.put(node, accepted(Operation.run(node, Hint.NONE, inputs)).reference());
      }
    }
  }

  private String principalOf(int source) throws FormatException {
    for (byte[] membership : query.memberships) {
      for (Membership.Source each : Membership.read(membership).sources()) {
        if (each.id() == source) {
          return each.principal();
        }
      }
    }
    return "stranger";
  }
}
