package dev.propolis.engine;

import dev.propolis.engine.internal.ta.Answer;
import dev.propolis.engine.internal.ta.Operation;
import dev.propolis.engine.internal.ta.Status;
import dev.propolis.engine.internal.ta.StreamTa;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.tee.TeeContext;
import dev.propolis.tee.TeeException;
import java.util.ArrayList;
import java.util.List;

/** A session with the TA, and where its output goes. It sends the audit log when that is full. */
final class Instance {
  /** Takes worker 0's envelopes, or another worker's partials. */
  interface Outlet {
    void send(byte[] message) throws EngineException;
  }

  private static final int OUT_OF_MEMORY = 0xFFFF000C;

  final StreamTa ta;
  private final Outlet outlet;

  Instance(StreamTa ta, Outlet outlet) {
    this.ta = ta;
    this.outlet = outlet;
  }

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

  Answer call(Operation operation) throws EngineException {
    Answer answer = Call.once(ta, operation);
    if (answer.status() == Status.LOG_FULL) {
      output();
      return Call.once(ta, operation);
    }
    return answer;
  }

  /** Returns false if nothing in the call could be done for want of memory. */
  boolean run(Call call) throws EngineException {
    call.run();
    if (call.foundLogFull()) {
      output();
    }
    return call.advanced() || call.foundLogFull();
  }

  /** Sends the audit records so far, and all of a result or a checkpoint that is ready. */
  void output() throws EngineException {
    Answer answer;
    do {
      answer = Call.require(Call.once(ta, Operation.output()), "to give its output");
      outlet.send(answer.message());
    } while (answer.hasMore());
  }

  /** Returns the sealed chunks of the worker's state. */
  List<byte[]> save() throws EngineException {
    List<byte[]> chunks = new ArrayList<>();
    Answer answer;
    do {
      answer = Call.require(Call.once(ta, Operation.save()), "to save its state");
      chunks.add(answer.message());
    } while (answer.hasMore());
    return chunks;
  }

  void load(List<byte[]> chunks) throws EngineException {
    for (byte[] chunk : chunks) {
      Answer answer = Call.once(ta, Operation.load(chunk));
      if (!answer.isOk()) {
        throw new SnapshotException("the stream TA refuses it: " + answer.status().description());
      }
    }
  }
}
