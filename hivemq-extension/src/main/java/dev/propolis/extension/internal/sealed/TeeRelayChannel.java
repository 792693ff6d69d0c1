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
  private static final int SECURITY = 0xFFFF000F;
  // OP-TEE loads no TA while it cannot read its record of their versions.

  private static final String RECOVERY =
      "; OP-TEE cannot read its secure storage. Where RPMB guards that, put back the latest copy of tee-supplicant's folder, and never delete it. Only without RPMB does it help to move that folder away";

  private final TeeSession session;

  TeeRelayChannel(TeeContext tee, VerifyingKey rootKey, int cachedKeys) throws IOException {
    try {
      session =
          tee.openSession(
              RelayBatch.TA_UUID,
              RelayBatch.sessionParameter(rootKey, cachedKeys),
              RelayBatch.MAX_SIZE);
    } catch (TeeException e) {
      throw new IOException(e.getMessage() + adviceOn(e.code()));
    }
  }

  private static String adviceOn(int result) {
    return switch (result) {
      case CORRUPT_OBJECT -> RECOVERY;
      case SECURITY ->
          "; the TA is not signed with this board's key, or tee-supplicant's folder is gone while RPMB still records it";
      default -> "";
    };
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
