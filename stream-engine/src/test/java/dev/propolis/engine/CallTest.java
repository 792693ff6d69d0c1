package dev.propolis.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.engine.internal.ta.Answer;
import dev.propolis.engine.internal.ta.Operation;
import dev.propolis.engine.internal.ta.Status;
import dev.propolis.engine.internal.ta.StreamTa;
import dev.propolis.tee.TeeContext;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Crossings into a real TA that has no query. */
class CallTest {
  @AutoClose private static TeeContext tee;

  private final List<Status> statuses = new ArrayList<>();

  @BeforeAll
  static void startTheSimulator(@TempDir Path dir) throws Exception {
    tee = Simulator.start(dir);
  }

  private static StreamTa open() throws Exception {
    return StreamTa.open(tee, new ThrowawayRoot().rootKey());
  }

  private int add(Call call, Operation operation) {
    return call.add(operation, answer -> statuses.add(answer.status()));
  }

  @Test
  void eachReactionGetsItsOwnOperationsAnswer() throws Exception {
    try (StreamTa ta = open()) {
      Call call = new Call(ta);
      assertThat(add(call, Operation.checkpoint())).isEqualTo(1);
      assertThat(add(call, Operation.identity())).isEqualTo(2);

      call.run();

      assertThat(statuses).containsExactly(Status.OUT_OF_ORDER, Status.OK);
      assertThat(call.advanced()).isTrue();
      assertThat(call.foundLogFull()).isFalse();
    }
  }

  @Test
  void taTakesACallThatIsFilledWithOperations() throws Exception {
    try (StreamTa ta = open()) {
      Call call = new Call(ta);
      while (call.hasRoom(1, 0)) {
        add(call, Operation.checkpoint());
      }

      call.run();

      assertThat(statuses).hasSize(StreamTa.MAX_OPERATIONS).containsOnly(Status.OUT_OF_ORDER);
    }
  }

  @Test
  void taTakesACallThatIsFilledWithBytes() throws Exception {
    byte[] partial = new byte[100_000];
    try (StreamTa ta = open()) {
      Call call = new Call(ta);
      while (call.hasRoom(1, partial.length)) {
        add(call, Operation.importPartial(partial));
      }

      call.run();

      assertThat(statuses).hasSize(StreamTa.BUFFER_BYTES / partial.length);
    }
  }

  @Test
  void refusalNamesWhatWasAskedAndWhy() throws Exception {
    try (StreamTa ta = open()) {
      Answer answer = ta.call(Operation.checkpoint());

      assertThatThrownBy(() -> Call.require(answer, "a checkpoint"))
          .isInstanceOf(EngineException.class)
          .hasMessage("the stream TA refuses a checkpoint: it is not possible in this state");
    }
  }
}
