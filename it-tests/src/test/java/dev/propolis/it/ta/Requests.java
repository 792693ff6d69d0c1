package dev.propolis.it.ta;

import dev.propolis.engine.internal.ta.Operation;
import dev.propolis.engine.internal.ta.StreamTa;
import dev.propolis.protocol.internal.sealed.RelayBatch;
import dev.propolis.protocol.internal.sealed.RelayOperation;
import java.util.List;
import org.bouncycastle.util.Arrays;

/** Joins the pieces of a request to a TA. */
final class Requests {
  private Requests() {}

  static byte[] toRelay(List<RelayOperation> operations) {
    return Arrays.concatenate(RelayBatch.requestParts(operations).toArray(byte[][]::new));
  }

  static byte[] toStreamTa(List<Operation> operations) {
    return Arrays.concatenate(StreamTa.partsOf(operations).toArray(byte[][]::new));
  }
}
