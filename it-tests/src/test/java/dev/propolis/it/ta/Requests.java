package dev.propolis.it.ta;

import dev.propolis.engine.internal.ta.Operation;
import dev.propolis.engine.internal.ta.StreamTa;
import dev.propolis.protocol.internal.sealed.RelayBatch;
import dev.propolis.protocol.internal.sealed.RelayOperation;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.util.List;

/** Joins the pieces of a request to a TA. */
final class Requests {
  private Requests() {}

  static byte[] toRelay(List<RelayOperation> operations) {
    WireWriter request = new WireWriter();
    RelayBatch.requestParts(operations).forEach(request::bytes);
    return request.toByteArray();
  }

  static byte[] toStreamTa(List<Operation> operations) {
    WireWriter request = new WireWriter();
    StreamTa.partsOf(operations).forEach(request::bytes);
    return request.toByteArray();
  }
}
