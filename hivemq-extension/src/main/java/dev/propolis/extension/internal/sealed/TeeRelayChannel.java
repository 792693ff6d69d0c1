package dev.propolis.extension.internal.sealed;

import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.sealed.RelayAnswer;
import dev.propolis.protocol.internal.sealed.RelayBatch;
import dev.propolis.protocol.internal.sealed.RelayOperation;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.tee.TeeContext;
import dev.propolis.tee.TeeException;
import dev.propolis.tee.TeeSession;
import java.io.IOException;
import java.util.List;

/** A {@link RelayChannel} over the TEE client API. */
final class TeeRelayChannel implements RelayChannel {
  private final TeeSession session;

  TeeRelayChannel(TeeContext tee, VerifyingKey rootKey) throws IOException {
    try {
      session = tee.openSession(RelayBatch.TA_UUID, rootKey.toByteArray(), RelayBatch.MAX_SIZE);
    } catch (TeeException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  @Override
  public List<RelayAnswer> call(List<RelayOperation> operations) throws IOException {
    try {
      return RelayBatch.parseResponse(
          session.invoke(RelayBatch.COMMAND, RelayBatch.encodeRequest(operations)),
          operations.size());
    } catch (TeeException | FormatException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  @Override
  public void close() {
    session.close();
  }
}
