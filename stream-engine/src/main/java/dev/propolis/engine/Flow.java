package dev.propolis.engine;

import dev.propolis.engine.internal.ta.Answer;
import dev.propolis.engine.internal.ta.Operation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The steps that one segment, or one closed window, has yet to go through. */
final class Flow {
  private final List<Dataflow.Task> pending;
  private final long[] references;
  private final Runnable onNoMemory;
  private boolean failed;

  Flow(List<Dataflow.Task> steps, int nodes, Runnable onNoMemory) {
    pending = new ArrayList<>(steps);
    references = new long[nodes];
    this.onNoMemory = onNoMemory;
  }

  /** Gives an input's reference, or what stands for it in the call that is being made. */
  void set(int node, long reference) {
    references[node] = reference;
  }

  long reference(int node) {
    return references[node];
  }

  int stepsLeft() {
    return pending.size();
  }

  boolean isOver() {
    return failed || pending.isEmpty();
  }

  boolean hasFailed() {
    return failed;
  }

  void addTo(Call call) {
    long[] inCall = references.clone();
    for (Dataflow.Task step : pending) {
      long[] inputs = new long[step.inputs().size()];
      Arrays.setAll(inputs, i -> inCall[step.inputs().get(i)]);
      inCall[step.node()] =
          call.add(
              Operation.run(step.node(), step.hint(inputs[0]), inputs),
              answer -> onAnswer(step, answer));
    }
  }

  private void onAnswer(Dataflow.Task step, Answer answer) throws EngineException {
    switch (answer.status()) {
      case NO_MEMORY -> onNoMemory.run();
      // A window that is abandoned takes its references with it.
      case UNKNOWN_REFERENCE -> failed = true;
      default -> {
        references[step.node()] = Call.require(answer, "a step").reference();
        pending.remove(step);
      }
    }
  }
}
