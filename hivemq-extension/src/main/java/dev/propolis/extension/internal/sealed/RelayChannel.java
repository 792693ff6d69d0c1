package dev.propolis.extension.internal.sealed;

import dev.propolis.protocol.internal.sealed.RelayAnswer;
import dev.propolis.protocol.internal.sealed.RelayOperation;
import java.io.IOException;
import java.util.List;

/** A session with one instance of the relay TA. */
interface RelayChannel extends AutoCloseable {
  /** Opens sessions. */
  interface Opener {
    RelayChannel open() throws IOException;
  }

  /**
   * Runs the operations in one call.
   *
   * @throws IOException if the instance is dead, and must be opened anew
   */
  List<RelayAnswer> call(List<RelayOperation> operations) throws IOException;

  default RelayAnswer call(RelayOperation operation) throws IOException {
    return call(List.of(operation)).get(0);
  }

  @Override
  void close();
}
