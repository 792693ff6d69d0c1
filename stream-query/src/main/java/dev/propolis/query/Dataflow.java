package dev.propolis.query;

import static dev.propolis.query.ViolationException.Kind.MISLEADING_HINT;
import static dev.propolis.query.ViolationException.Kind.WRONG_DATAFLOW;
import static dev.propolis.query.ViolationException.Kind.WRONG_WINDOW;

import dev.propolis.query.internal.audit.AuditRecord;
import dev.propolis.query.internal.audit.Field;
import dev.propolis.query.internal.manifest.Program;
import dev.propolis.query.internal.manifest.Step;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One worker's live uArrays, and the steps that have yet to consume each. */
final class Dataflow {
  private static final int MAX_LIVE = 1024;

  private static final class UArray {
    long id;
    int node;

    /** Of a batch, the lowest that its next segment can have. */
    long window;

    /** A bit for the node of each step that has yet to consume it. */
    long consumers;

    /** Of a batch: how many are yet to be cut, and the window that they lie before. */
    long segments;

    long reach;
    long consumedAfter;
  }

  private final Program program;
  private final long[] consumers;
  private final List<Integer> folds;
  private final Map<Long, UArray> live = new HashMap<>();
  private long nextId;

  Dataflow(Program program, long nextId) {
    this.program = program;
    this.nextId = nextId;
    folds = program.nodesOf(Step.Phase.FOLD);
    consumers = new long[program.nodes()];
    Arrays.setAll(
        consumers, node -> program.consumers(node).stream().mapToLong(step -> 1L << step).sum());
  }

  long nextId() {
    return nextId;
  }

  boolean isIdle() {
    return live.isEmpty();
  }

  void ingest(AuditRecord ingress, int stream, long firstWindow, long until)
      throws ViolationException {
    long after = hinted(ingress);
    if (ingress.get(Field.SEGMENTS) == 0) {
      nextId++;
      return;
    }
    UArray batch = make(stream, firstWindow, after);
    batch.segments = ingress.get(Field.SEGMENTS);
    batch.reach = Math.min(until, ingress.get(Field.REACH));
  }

  void segment(AuditRecord record, long next, boolean failed) throws ViolationException {
    long after = hinted(record);
    int stream = cut(record, next);
    if (failed) {
      nextId++;
    } else {
      make(stream, record.get(Field.WINDOW), after);
    }
  }

  /** Takes the next segment out of its batch, and returns its stream. */
  int cut(AuditRecord record, long next) throws ViolationException {
    UArray batch = find(record.get(Field.INPUT));
    long window = record.get(Field.WINDOW);
    if (batch.segments == 0) {
      throw new ViolationException(
          WRONG_DATAFLOW, "uArray " + batch.id + " is cut into windows, but is no batch");
    } else if (window < Math.max(next, batch.window) || window >= batch.reach) {
      throw new ViolationException(
          WRONG_WINDOW, "batch " + batch.id + " can have no events for window " + window);
    }
    batch.window = window + 1;
    if (--batch.segments == 0) {
      retire(batch);
    }
    return batch.node;
  }

  void run(AuditRecord record) throws ViolationException {
    int node = record.node();
    if (node < program.streams().size() || node >= program.nodes()) {
      throw new ViolationException(WRONG_DATAFLOW, "step " + node + " is not in the manifest");
    }
    Step step = program.step(node);
    long after = hinted(record);
    UArray first = consume(record.get(Field.INPUT), node, step.inputs().get(0));
    UArray second = null;
    if (step.inputs().size() == 2) {
      second = consume(record.get(Field.SECOND_INPUT), node, step.inputs().get(1));
    } else if (record.get(Field.SECOND_INPUT) != 0) {
      throw new ViolationException(WRONG_DATAFLOW, "step " + node + " is given a second input");
    }
    retireConsumed(first, second);
    if (step.phase() != Step.Phase.FOLD) {
      make(node, first.window, after);
    }
  }

  /** Checks that all events of these windows are folded. A later cut of one is refused as well. */
  void close(long last) throws ViolationException {
    for (UArray array : live.values()) {
      if (array.segments > 0 ? array.reach - array.segments <= last : array.window <= last) {
        throw new ViolationException(
            WRONG_DATAFLOW,
            "window " + last + " closes before uArray " + array.id + " is consumed");
      }
    }
  }

  /** Makes the uArrays of a closed window's accumulators. */
  void gather(long window, long outputs) throws ViolationException {
    if (outputs != folds.size()) {
      throw new ViolationException(
          WRONG_DATAFLOW,
          "window " + window + " closes with " + outputs + " of its " + folds.size() + " folds");
    }
    for (int fold : folds) {
      make(fold, window, 0);
    }
  }

  void egress(long age, long window) throws ViolationException {
    UArray result = find(age);
    if (result.node != program.nodes() - 1 || result.window != window) {
      throw new ViolationException(
          WRONG_DATAFLOW,
          "uArray " + result.id + " is let out, but is not the last step's for window " + window);
    }
    retire(result);
  }

  void fail(long window) {
    live.values().removeIf(array -> array.segments == 0 && array.window == window);
  }

  private UArray consume(long age, int step, int inputNode) throws ViolationException {
    UArray input = find(age);
    if (input.node < 0 && inputNode < program.streams().size() && input.segments == 0) {
      input.node = inputNode;
      input.consumers = consumers[inputNode];
    }
    if (input.segments > 0 || input.node != inputNode || (input.consumers & 1L << step) == 0) {
      throw new ViolationException(
          WRONG_DATAFLOW,
          "step " + step + " may not consume uArray " + input.id + ", or not again");
    }
    input.consumers &= ~(1L << step);
    return input;
  }

  /** Two inputs go at the same moment, so neither can break a hint about the other. */
  private void retireConsumed(UArray first, @Nullable UArray second) throws ViolationException {
    boolean both = second != null && second.consumers == 0;
    if (second != null && both) {
      live.remove(second.id);
    }
    if (first.consumers == 0) {
      retire(first);
    }
    if (second != null && both) {
      retire(second);
    }
  }

  private void retire(UArray array) throws ViolationException {
    live.remove(array.id);
    if (array.consumedAfter != 0 && live.containsKey(array.consumedAfter)) {
      throw new ViolationException(
          MISLEADING_HINT,
          "uArray "
              + array.id
              + " was to be consumed after "
              + array.consumedAfter
              + ", and is consumed before it");
    }
  }

  /** Returns the id that a consumed-after hint names, or 0. A parallel hint promises no order. */
  private long hinted(AuditRecord record) throws ViolationException {
    long hint = record.get(Field.HINT);
    return hint == 0 || hint % 2 == 1 ? 0 : find(hint / 2).id;
  }

  private UArray find(long age) throws ViolationException {
    UArray array = live.get(nextId - age);
    if (array == null) {
      throw new ViolationException(
          WRONG_DATAFLOW, "uArray " + (nextId - age) + " was never made, or is retired");
    }
    return array;
  }

  private UArray make(int node, long window, long consumedAfter) throws ViolationException {
    if (live.size() == MAX_LIVE) {
      throw new ViolationException(
          WRONG_DATAFLOW, "more uArrays await their steps than a TA can hold");
    }
    UArray array = new UArray();
    array.id = nextId++;
    array.node = node;
    array.window = window;
    array.consumers = node < 0 ? 0 : consumers[node];
    array.consumedAfter = consumedAfter;
    live.put(array.id, array);
    return array;
  }
}
