package dev.propolis.engine;

import dev.propolis.engine.internal.ta.Hint;
import dev.propolis.query.internal.manifest.Program;
import dev.propolis.query.internal.manifest.Step;
import java.util.ArrayList;
import java.util.List;

/** A manifest's steps, sorted by when they run, each with the hint that it will carry. */
final class Dataflow {
  /**
   * One step, as it is scheduled.
   *
   * @param siblings how many uArrays are made from its input, if that is one uArray; else 0
   * @param soleConsumer whether it alone consumes its first input, which it therefore retires
   */
  record Task(int node, List<Integer> inputs, int siblings, boolean soleConsumer) {
    Hint hint(long firstInput) {
      if (siblings > 1) {
        return Hint.parallel(siblings);
      }
      return soleConsumer ? Hint.after(firstInput) : Hint.NONE;
    }
  }

  final int nodes;
  final List<List<Task>> perSegment = new ArrayList<>();
  final List<Integer> folds;
  final List<Task> perWindow = new ArrayList<>();

  Dataflow(Program program, boolean hints) {
    int streams = program.streams().size();
    nodes = program.nodes();
    folds = program.nodesOf(Step.Phase.FOLD);
    int[] streamOf = new int[nodes];
    for (int stream = 0; stream < streams; stream++) {
      streamOf[stream] = stream;
      perSegment.add(new ArrayList<>());
    }
    for (int node = streams; node < nodes; node++) {
      Step declared = program.steps().get(node - streams);
      int input = declared.inputs().get(0);
      List<Step> consumers =
          program.steps().stream().filter(other -> other.inputs().contains(input)).toList();
      boolean hinted = hints && declared.phase() != Step.Phase.FOLD;
      int siblings =
          consumers.stream().allMatch(other -> other.inputs().size() == 1)
              ? (int) consumers.stream().filter(other -> other.phase() != Step.Phase.FOLD).count()
              : 0;
      Task step =
          new Task(node, declared.inputs(), hinted ? siblings : 0, hinted && consumers.size() == 1);
      if (declared.phase() == Step.Phase.WINDOW) {
        perWindow.add(step);
      } else {
        streamOf[node] = streamOf[input];
        perSegment.get(streamOf[node]).add(step);
      }
    }
  }
}
