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
  private static final int CORRUPT_OBJECT = 0xF0100001;
  // OP-TEE loads no TA while it cannot read its record of their versions.
  private static final String RECOVERY =
      "; move tee-supplicant's storage folder away, as the relay keeps nothing there that it needs";

  private final TeeSession session;

  TeeRelayChannel(TeeContext tee, VerifyingKey rootKey, int cachedKeys) throws IOException {
    try {
      session =
          tee.openSession(
              RelayBatch.TA_UUID,
              RelayBatch.sessionParameter(rootKey, cachedKeys),
              RelayBatch.MAX_SIZE);
    } catch (TeeException e) {
      throw new IOException(e.getMessage() + (e.code() == CORRUPT_OBJECT ? RECOVERY : ""));
    }
  }

  @Override
  public List<RelayAnswer> call(List<RelayOperation> operations) throws IOException {
    try {
      return RelayBatch.parseResponse(
          session.invoke(RelayBatch.COMMAND, RelayBatch.requestParts(operations)),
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
