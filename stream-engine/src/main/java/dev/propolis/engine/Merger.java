package dev.propolis.engine;

import dev.propolis.engine.internal.ta.Answer;
import dev.propolis.engine.internal.ta.Operation;
import dev.propolis.engine.internal.ta.Status;
import java.util.List;
import java.util.Queue;

/**
 * Brings the other workers' partials and logs to worker 0, and has it finish and send the results.
 */
final class Merger {
  private final List<Worker> workers;
  private final List<Queue<byte[]>> partials;
  private final Dataflow dataflow;
  private final Roster roster;

  /** {@code partials} has, for each worker, what it has put out and worker 0 has not yet had. */
  Merger(List<Worker> workers, List<Queue<byte[]>> partials, Dataflow dataflow, Roster roster) {
    this.roster = roster;
    this.workers = workers;
    this.partials = partials;
    this.dataflow = dataflow;
  }

  /** Closes every window up to {@code limit}, after which all workers have the same next one. */
  void closeUpTo(long limit, boolean givingUp) throws EngineException {
    Worker first = workers.get(0);
    Operation close = givingUp ? Operation.giveUp(limit) : Operation.close(limit);
    while (first.next() <= limit) {
      for (Worker other : others()) {
        // One whose last close covered more windows than the others' is ahead.
        if (other.next() == first.next()) {
          other.onClosed(close(other, close).lastWindow());
          other.instance.output();
          importPartials();
        }
      }
      Answer.Closed closed = close(first, close);
      if (!closed.folds().isEmpty()) {
        finishWindow(first, closed);
      }
      first.onClosed(closed.lastWindow());
      first.instance.output();
    }
    roster.forgetBefore(next());
  }

  /** Returns the first window that is still open. */
  long next() {
    return workers.get(0).next();
  }

  boolean holdsReferences() {
    return workers.stream().anyMatch(Worker::holdsReferences);
  }

  /** Sends every worker's audit records, and perhaps a checkpoint from each. */
  void flush(boolean checkpoint) throws EngineException {
    for (Worker other : others()) {
      flush(other, checkpoint);
    }
    importPartials();
    flush(workers.get(0), checkpoint);
  }

  void importPartials() throws EngineException {
    Worker first = workers.get(0);
    for (Queue<byte[]> queue : partials) {
      while (!queue.isEmpty()) {
        Operation operation = Operation.importPartial(queue.remove());
        Answer answer = first.instance.call(operation);
        if (answer.status() == Status.NO_MEMORY) {
          first.abandon(first.next());
          answer = first.instance.call(operation);
        }
        Call.require(answer, "a partial");
      }
    }
  }

  private static void flush(Worker worker, boolean checkpoint) throws EngineException {
    if (checkpoint) {
      Call.require(worker.instance.call(Operation.checkpoint()), "a checkpoint");
    }
    worker.instance.output();
  }

  private static Answer.Closed close(Worker worker, Operation close) throws EngineException {
    return Call.require(worker.instance.call(close), "to close a window").closed();
  }

  private void finishWindow(Worker first, Answer.Closed closed) throws EngineException {
    Flow flow = new Flow(dataflow.perWindow, dataflow.nodes, () -> {});
    for (int i = 0; i < closed.folds().size(); i++) {
      flow.set(dataflow.folds.get(i), closed.folds().get(i));
    }
    while (!flow.isOver()) {
      Call call = new Call(first.instance.ta);
      flow.addTo(call);
      if (!first.instance.run(call)) {
        first.abandon(closed.firstWindow());
        return;
      }
    }
    if (!flow.hasFailed()) {
      Call.require(
          first.instance.call(Operation.result(flow.reference(dataflow.nodes - 1))), "a result");
    }
  }

  private List<Worker> others() {
    return workers.subList(1, workers.size());
  }
}
