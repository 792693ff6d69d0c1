package dev.propolis.extension.internal.sealed;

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
}
