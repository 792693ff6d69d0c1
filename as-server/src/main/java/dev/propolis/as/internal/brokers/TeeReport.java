package dev.propolis.as.internal.brokers;

import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.TeeKind;
import dev.propolis.protocol.internal.tee.Endorsement;
import dev.propolis.protocol.internal.wire.Bytes;
import java.util.Optional;

/**
 * A broker's latest endorsement. It is trusted only if its device is pinned or its relay enrolled.
 *
 * @param streamVersion 0 if there is no stream key
 */
public record TeeReport(
    Bytes deviceKey,
    TeeKind kind,
    Bytes relayKey,
    int relayVersion,
    Optional<VerifyingKey> streamKey,
    int streamVersion) {
  public static TeeReport of(Endorsement endorsement) {
    return new TeeReport(
        endorsement.deviceKey(),
        endorsement.kind(),
        endorsement.relay().key(),
        endorsement.relay().version(),
        endorsement.stream().map(Endorsement.Ta::key),
        endorsement.stream().map(Endorsement.Ta::version).orElse(0));
  }

  /**
   * Production takes the word of both the build and the operator, who may know of a flaw in the
   * board.
   */
  TeeKind kindIfStated(TeeKind stated) {
    return kind.isDevelopment() || stated == TeeKind.OPTEE ? kind : TeeKind.OPTEE_DEVELOPMENT;
  }
}
