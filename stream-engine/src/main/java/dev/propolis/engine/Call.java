package dev.propolis.engine;

import dev.propolis.engine.internal.ta.Answer;
import dev.propolis.engine.internal.ta.Operation;
import dev.propolis.engine.internal.ta.Status;
import dev.propolis.engine.internal.ta.StreamTa;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.tee.TeeException;
import java.util.ArrayList;
import java.util.List;

/** One crossing into the TEE: operations, and what is to be done with each answer. */
final class Call {
  /** Takes an answer, unless that only says to try again. */
  interface Reaction {
    void on(Answer answer) throws EngineException;
  }

  private static final int SMALL_OPERATION_SIZE = 32;

  private final StreamTa ta;
  private final List<Operation> operations = new ArrayList<>();
  private final List<Reaction> reactions = new ArrayList<>();
  private int size;
  private boolean advanced;
  private boolean logFull;

  Call(StreamTa ta) {
    this.ta = ta;
  }

  /** Makes a crossing for one operation. */
  static Answer once(StreamTa ta, Operation operation) throws EngineException {
    return send(ta, List.of(operation)).get(0);
  }

  /** Returns the answer if it is OK. {@code what} completes "the stream TA refuses". */
  static Answer require(Answer answer, String what) throws EngineException {
    if (!answer.isOk()) {
      throw new EngineException(
          "the stream TA refuses " + what + ": " + answer.status().description());
    }
    return answer;
  }

  /** Whether that many operations fit, of which one is large by {@code bytes}. */
  boolean hasRoom(int count, int bytes) {
    return operations.size() + count <= StreamTa.MAX_OPERATIONS
        && size + bytes + count * SMALL_OPERATION_SIZE <= ta.callCapacity();
  }

  /** Returns what stands, in later operations, for the reference that this one answers with. */
  int add(Operation operation, Reaction reaction) {
    operations.add(operation);
    reactions.add(reaction);
    size += operation.size();
    return operations.size();
  }

  /** Returns the bytes of its operations. */
  int size() {
    return size;
  }

  boolean isEmpty() {
    return operations.isEmpty();
  }

  void run() throws EngineException {
    List<Answer> answers = send(ta, operations);
    for (int i = 0; i < answers.size(); i++) {
      Answer answer = answers.get(i);
      if (answer.status() == Status.LOG_FULL) {
        logFull = true;
      } else if (answer.status() != Status.SKIPPED) {
        advanced |= answer.status() != Status.NO_MEMORY;
        reactions.get(i).on(answer);
      }
    }
  }

  /** Whether any operation has ended, for better or worse. */
  boolean advanced() {
    return advanced;
  }

  boolean foundLogFull() {
    return logFull;
  }

  private static List<Answer> send(StreamTa ta, List<Operation> operations) throws EngineException {
    try {
      return ta.call(operations);
    } catch (TeeException | FormatException e) {
      throw new EngineException("a call to the stream TA failed: " + e.getMessage(), e);
    }
  }
}
