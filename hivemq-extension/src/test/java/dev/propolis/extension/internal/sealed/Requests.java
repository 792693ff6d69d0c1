package dev.propolis.extension.internal.sealed;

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
}
