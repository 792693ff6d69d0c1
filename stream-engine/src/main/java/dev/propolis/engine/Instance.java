package dev.propolis.engine;

import static dev.propolis.engine.TaCalls.require;

import dev.propolis.engine.internal.ta.Answer;
import dev.propolis.engine.internal.ta.Operation;
import dev.propolis.engine.internal.ta.Status;
import dev.propolis.engine.internal.ta.StreamTa;
import java.util.ArrayList;
import java.util.List;

/** A session with the TA, and where its output goes. It sends the audit log when that is full. */
final class Instance {
  /** Takes worker 0's envelopes, or another worker's partials. */
  interface Outlet {
    void send(byte[] message) throws EngineException;
  }

  final StreamTa ta;
  private final Outlet outlet;

  Instance(StreamTa ta, Outlet outlet) {
    this.ta = ta;
    this.outlet = outlet;
  }

  Answer call(Operation operation) throws EngineException {
    Answer answer = TaCalls.call(ta, operation);
    if (answer.status() == Status.LOG_FULL) {
      output();
      return TaCalls.call(ta, operation);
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
      answer = require(TaCalls.call(ta, Operation.output()), "to give its output");
      outlet.send(answer.message());
    } while (answer.hasMore());
  }

  /** Returns the sealed chunks of the worker's state. */
  List<byte[]> save() throws EngineException {
    List<byte[]> chunks = new ArrayList<>();
    Answer answer;
    do {
      answer = require(TaCalls.call(ta, Operation.save()), "to save its state");
      chunks.add(answer.message());
    } while (answer.hasMore());
    return chunks;
  }

  void load(List<byte[]> chunks) throws EngineException {
    for (byte[] chunk : chunks) {
      Answer answer = TaCalls.call(ta, Operation.load(chunk));
      if (!answer.isOk()) {
        throw new SnapshotException("the stream TA refuses it: " + answer.status().description());
      }
    }
  }
}
