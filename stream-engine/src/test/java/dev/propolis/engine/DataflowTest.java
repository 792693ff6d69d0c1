package dev.propolis.engine;

import static dev.propolis.query.internal.manifest.Step.Phase.BATCH;
import static dev.propolis.query.internal.manifest.Step.Phase.FOLD;
import static dev.propolis.query.internal.manifest.Step.Phase.WINDOW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.engine.internal.ta.Hint;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.query.internal.manifest.Primitive;
import dev.propolis.query.internal.manifest.Program;
import dev.propolis.query.internal.manifest.Step;
import dev.propolis.query.internal.manifest.Zone;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class DataflowTest {
  private static final long INPUT = 777;

  /** Two streams, each filtered and folded, and then brought together. */
  private static final Program JOIN =
      program(2, step(BATCH, 0), step(BATCH, 1), step(FOLD, 2), step(FOLD, 3), step(WINDOW, 4, 5));

  /** Scheduling looks only at the phases and the inputs. */
  private static Program program(int streams, Step... steps) {
    return new Program(
        null,
        Collections.nCopies(streams, new Program.Input("s", "in", "ts", 0, Zone.UTC, List.of())),
        List.of(steps),
        List.of(),
        Set.of(),
        false,
        Optional.empty());
  }

  private static Step step(Step.Phase phase, Integer... inputs) {
    return new Step(phase, Primitive.FILTER, List.of(inputs), Bytes.copyOf(new byte[0]));
  }

  private static List<Hint> hints(List<Dataflow.Task> tasks) {
    return tasks.stream().map(task -> task.hint(INPUT)).toList();
  }

  @Test
  void stepsRunWithTheSegmentsOfTheirOwnStreamOrWithTheWindow() {
    Dataflow dataflow = new Dataflow(JOIN, true);

    assertThat(dataflow.nodes).isEqualTo(7);
    assertThat(dataflow.perSegment.get(0)).extracting(Dataflow.Task::node).containsExactly(2, 4);
    assertThat(dataflow.perSegment.get(1)).extracting(Dataflow.Task::node).containsExactly(3, 5);
    assertThat(dataflow.folds).containsExactly(4, 5);
    assertThat(dataflow.perWindow).extracting(Dataflow.Task::inputs).containsExactly(List.of(4, 5));
  }

  @Test
  void soleConsumerFollowsItsInputAndAFoldHasNoHint() {
    Dataflow dataflow = new Dataflow(JOIN, true);

    assertThat(hints(dataflow.perSegment.get(0))).containsExactly(Hint.after(INPUT), Hint.NONE);
    assertThat(hints(dataflow.perWindow)).containsExactly(Hint.after(INPUT));
  }

  @Test
  void stepsOnOneInputAreParallelAndAFoldAmongThemIsNotCounted() {
    Program fan = program(1, step(BATCH, 0), step(BATCH, 0), step(FOLD, 0));

    assertThat(hints(new Dataflow(fan, true).perSegment.get(0)))
        .containsExactly(Hint.parallel(2), Hint.parallel(2), Hint.NONE);
  }

  @Test
  void inputThatAStepWithTwoInputsAlsoReadsGivesNoHint() {
    Program diamond = program(1, step(FOLD, 0), step(WINDOW, 1), step(WINDOW, 1, 2));

    assertThat(hints(new Dataflow(diamond, true).perWindow)).containsExactly(Hint.NONE, Hint.NONE);
  }

  @Test
  void hintsCanBeTurnedOff() {
    Dataflow dataflow = new Dataflow(JOIN, false);

    assertThat(hints(dataflow.perSegment.get(0))).containsOnly(Hint.NONE);
    assertThat(hints(dataflow.perWindow)).containsOnly(Hint.NONE);
  }
}
