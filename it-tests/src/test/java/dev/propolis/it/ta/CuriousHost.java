package dev.propolis.it.ta;

import static dev.propolis.it.ta.ManualWorker.require;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.engine.internal.ta.Answer;
import dev.propolis.engine.internal.ta.Hint;
import dev.propolis.engine.internal.ta.Operation;
import dev.propolis.engine.internal.ta.Status;
import dev.propolis.query.ViolationException;
import dev.propolis.query.internal.audit.AuditRecord;
import dev.propolis.query.internal.audit.Field;
import dev.propolis.query.internal.audit.Kind;
import dev.propolis.query.internal.audit.LogSegment;
import dev.propolis.query.internal.audit.OutputMessage;
import dev.propolis.query.internal.manifest.Program;
import dev.propolis.query.internal.manifest.Step;
import dev.propolis.tee.TeeContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * A control plane that writes down all that the stream TA shows it: each status and answer, the
 * memory figures after each operation, and the size of each thing that is sealed. It leaves out
 * only random bytes, and the clock's readings in the audit log.
 */
final class CuriousHost implements AutoCloseable {
  /** The smallest, so that memory runs out soon. */
  static final int ARENA_BYTES = 64 << 10;

  final List<String> transcript = new ArrayList<>();
  private final List<byte[]> messages = new ArrayList<>();
  private final TeeContext tee;
  private final SignedQuery query;
  private final Program program;
  private final List<ManualWorker> workers = new ArrayList<>();
  private final Map<Integer, Long> sequences = new HashMap<>();

  /** A batch in the TA that is yet to be cut. */
  record Held(ManualWorker worker, Answer.Ingested batch) {}

  CuriousHost(TeeContext tee, SignedQuery query, int workerCount) throws Exception {
    this.tee = tee;
    this.query = query;
    program = query.manifest.program();
    start(workerCount, ARENA_BYTES);
  }

  /** Submits the source's next batch, of times and values in turn. It may find no memory. */
  Optional<Held> hold(int source, long watermark, long... events) throws Exception {
    ManualWorker worker = workers.get(source % workers.size());
    long sequence = sequences.getOrDefault(source, 0L) + 1;
    Answer answer =
        call(worker, worker.ingest(source, Readings.batch(sequence, watermark, events)));
    note("INGEST", worker, answer, Long.BYTES);
    if (answer.status() == Status.NO_MEMORY) {
      return Optional.empty();
    }
    sequences.put(source, sequence);
    return Optional.of(new Held(worker, require(answer, "a batch").ingested()));
  }

  /** Takes a batch through its steps, and abandons a window for which it is refused memory. */
  void fold(Held held) throws Exception {
    ManualWorker worker = held.worker;
    for (long window = held.batch.firstWindow(); window != Readings.END; ) {
      Answer answer = call(worker, Operation.segment(held.batch.reference(), Hint.NONE));
      note("SEGMENT", worker, answer, Long.BYTES);
      if (answer.status() == Status.NO_MEMORY) {
        abandon(worker, window);
        continue;
      }
      Answer.Segment segment = require(answer, "a segment").segment();
      if (segment.reference() != 0) {
        runSteps(worker, new HashMap<>(Map.of(0, segment.reference())), window, false);
      }
      window = segment.nextWindow();
    }
  }

  void feed(int source, long watermark, long... events) throws Exception {
    Optional<Held> held = hold(source, watermark, events);
    if (held.isPresent()) {
      fold(held.get());
    }
  }

  /** Measures the free memory to the word, by filling it with events of that time. */
  void squeeze(int source, long time) throws Exception {
    List<Held> held = new ArrayList<>();
    for (int count = ARENA_BYTES / Long.BYTES / 2; count > 0; count /= 2) {
      hold(source, 0, LongStream.range(0, 2L * count).map(i -> i % 2 == 0 ? time : 1).toArray())
          .ifPresent(held::add);
    }
    abandon(workers.get(source % workers.size()), time / 1000);
    for (Held each : held) {
      fold(each);
    }
  }

  void closeWindow(long window) throws Exception {
    ManualWorker first = workers.get(0);
    for (ManualWorker other : workers.subList(1, workers.size())) {
      note("CLOSE", other, require(call(other, Operation.close(window)), "to close"), 0);
      output(other);
    }
    Answer answer = require(call(first, Operation.close(window)), "to close");
    Answer.Closed closed = answer.closed();
    note(
        "CLOSE with " + closed.status() + " and " + closed.folds().size(),
        first,
        answer,
        answer.body().length);
    Map<Integer, Long> references = new HashMap<>();
    for (long fold : closed.folds()) {
      references.put(program.nodesOf(Step.Phase.FOLD).get(references.size()), fold);
    }
    if (!references.isEmpty() && runSteps(first, references, window, true)) {
      note(
          "RESULT",
          first,
          call(first, Operation.result(requireNonNull(references.get(program.nodes() - 1)))),
          0);
    }
    output(first);
  }

  List<List<byte[]>> save() throws Exception {
    List<List<byte[]>> snapshots = new ArrayList<>();
    for (ManualWorker worker : workers) {
      snapshots.add(worker.save());
      transcript.add(
          "SAVE "
              + snapshots.get(snapshots.size() - 1).stream().map(chunk -> chunk.length).toList());
    }
    return snapshots;
  }

  /** Goes on from a snapshot, in new instances with an arena of that size. */
  void restart(int arenaBytes) throws Exception {
    List<List<byte[]>> snapshots = save();
    close();
    start(snapshots.size(), arenaBytes);
    for (int index = 0; index < snapshots.size(); index++) {
      for (byte[] chunk : snapshots.get(index)) {
        note("LOAD", workers.get(index), workers.get(index).accepted(Operation.load(chunk)), 0);
      }
      // Its checkpoint has a padded column, which the audit log's own tests measure.
      if (index == 0) {
        workers.get(0).flush();
        messages.addAll(workers.get(0).sent);
      } else {
        output(workers.get(index));
      }
    }
  }

  /** Returns what the consumer gets. */
  List<String> verified() throws ViolationException {
    return ManualWorker.verify(query.verifier(), messages);
  }

  @Override
  public void close() {
    workers.forEach(ManualWorker::close);
    workers.clear();
  }

  private void start(int count, int arenaBytes) throws Exception {
    for (int index = 0; index < count; index++) {
      byte[] run = index == 0 ? new byte[Operation.RUN_ID_SIZE] : workers.get(0).run;
      workers.add(new ManualWorker(tee, query, index, count, run, arenaBytes));
    }
  }

  private boolean runSteps(
      ManualWorker worker, Map<Integer, Long> references, long window, boolean afterClose)
      throws Exception {
    for (int node = 1; node < program.nodes(); node++) {
      Step step = program.step(node);
      if ((step.phase() == Step.Phase.WINDOW) == afterClose) {
        long[] inputs =
            step.inputs().stream()
                .mapToLong(input -> requireNonNull(references.get(input)))
                .toArray();
        Answer answer = call(worker, Operation.run(node, Hint.NONE, inputs));
        note("RUN " + node, worker, answer, Long.BYTES);
        if (!answer.isOk()) {
          abandon(worker, window);
          return false;
        }
        references.put(node, answer.reference());
      }
    }
    return true;
  }

  private void abandon(ManualWorker worker, long window) throws Exception {
    note("ABANDON", worker, require(call(worker, Operation.abandon(window)), "to abandon"), 0);
  }

  private Answer call(ManualWorker worker, Operation operation) throws Exception {
    Answer answer = worker.ta.call(operation);
    assertThat(answer.status())
        .as("the tests are too short to fill the log")
        .isNotEqualTo(Status.LOG_FULL);
    return answer;
  }

  private void output(ManualWorker worker) throws Exception {
    ManualWorker first = workers.get(0);
    Answer answer;
    do {
      answer = worker.accepted(Operation.output());
      byte[] sealed = answer.message();
      if (worker == first) {
        List<byte[]> logs = read(sealed).segments();
        transcript.add(
            "OUTPUT " + (sealed.length - logs.stream().mapToInt(log -> log.length).sum()));
      } else {
        importPartial(sealed);
      }
    } while (answer.hasMore());
  }

  /** Worker 0 passes the partial's log on at once, which shows the test how long that is. */
  private void importPartial(byte[] partial) throws Exception {
    ManualWorker first = workers.get(0);
    Answer answer = call(first, Operation.importPartial(partial));
    note("IMPORT", first, require(answer, "a partial"), 0);
    List<byte[]> logs = read(first.accepted(Operation.output()).message()).segments();
    transcript.add("PARTIAL " + (partial.length - logs.get(0).length));
  }

  /**
   * A log's size follows from its records, so those go into the transcript, but for their times.
   */
  private OutputMessage read(byte[] sealed) throws Exception {
    byte[] signed = workers.get(0).relay.open(SignedQuery.OUTPUT_TOPIC, sealed);
    messages.add(signed);
    OutputMessage message = OutputMessage.verify(signed, query.identity.publicKey());
    for (byte[] log : message.segments()) {
      for (AuditRecord record : LogSegment.decode(log).records()) {
        transcript.add(
            record.kind()
                + " "
                + record.kind().fields().stream()
                    // A segment has one EGRESS, and every status takes as many bits.
                    .filter(
                        field ->
                            field != Field.SENT_AT
                                && !(record.kind() == Kind.EGRESS && field == Field.STATUS))
                    .map(record::get)
                    .toList());
      }
    }
    return message;
  }

  /** Of the answer's first {@code random} bytes, it notes only whether they are zeros. */
  private void note(String what, ManualWorker worker, Answer answer, int random) throws Exception {
    byte[] body = answer.body();
    int free = worker.ta.freeBytes();
    int start = Math.min(random, body.length);
    transcript.add(
        String.join(
            " ",
            what,
            answer.status().name(),
            Arrays.equals(body, 0, start, new byte[start], 0, start) ? "none" : "some",
            HexFormat.of().formatHex(body, start, body.length),
            "free=" + free,
            worker.accepted(Operation.usage()).usage().toString()));
  }
}
