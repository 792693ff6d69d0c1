package dev.propolis.engine;

import dev.propolis.engine.internal.ta.Answer;
import dev.propolis.engine.internal.ta.Operation;
import dev.propolis.engine.internal.ta.StreamTa;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.tee.TeeContext;
import dev.propolis.tee.TeeException;
import java.util.List;

/** Turns the stream TA's failures and refusals into the causes that a run ends with. */
final class TaCalls {
  private static final int OUT_OF_MEMORY = 0xFFFF000C;

  private TaCalls() {}

  static StreamTa open(TeeContext tee, VerifyingKey root) throws EngineException {
    try {
      return StreamTa.open(tee, root);
    } catch (TeeException e) {
      throw new EngineException(
          e.code() == OUT_OF_MEMORY
              ? "the TEE has no memory for another instance of the stream TA, of which each worker of each query takes one"
              : "the stream TA does not open: " + e.getMessage(),
          e);
    }
  }

  static List<Answer> call(StreamTa ta, List<Operation> operations) throws EngineException {
    try {
      return ta.call(operations);
    } catch (TeeException | FormatException e) {
      throw new EngineException("a call to the stream TA failed: " + e.getMessage(), e);
    }
  }

  static Answer call(StreamTa ta, Operation operation) throws EngineException {
    return call(ta, List.of(operation)).get(0);
  }

  /** Returns the answer if it is OK. {@code what} completes "the stream TA refuses". */
  static Answer require(Answer answer, String what) throws EngineException {
    if (!answer.isOk()) {
      throw new EngineException(
          "the stream TA refuses " + what + ": " + answer.status().description());
    }
    return answer;
  }
}
