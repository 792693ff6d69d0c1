package dev.propolis.as.internal.endorsement;

import dev.propolis.as.internal.brokers.DeviceStore;
import dev.propolis.as.internal.vault.KeyVault;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.tee.Challenge;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.time.Clock;
import java.time.Duration;
import org.springframework.stereotype.Component;

/**
 * Makes the challenges for endorsements. The broker carries a ticket from which any replica derives
 * the challenge again, for that broker and until its next report. A ticket that was altered gives
 * another challenge, so it needs no tag.
 */
@Component
class Challenges {
  private static final Duration LIFETIME = Duration.ofMinutes(2);
  private static final int RANDOM_SIZE = 16;

  private final KeyVault vault;
  private final DeviceStore devices;
  private final Clock clock;

  Challenges(KeyVault vault, DeviceStore devices, Clock clock) {
    this.vault = vault;
    this.devices = devices;
    this.clock = clock;
  }

  byte[] newTicket() {
    return new WireWriter()
        .time(clock.instant().plus(LIFETIME))
        .bytes(Entropy.bytes(RANDOM_SIZE))
        .toByteArray();
  }

  Challenge of(String audience, byte[] ticket) throws FormatException, NotAuthenticException {
    if (!clock.instant().isBefore(new WireReader(ticket, "ticket").time())) {
      throw new NotAuthenticException("its challenge has expired");
    }
    return new Challenge(
        vault.derive(
            "propolis challenge v1",
            new WireWriter()
                .text8(audience)
                .u64(devices.turn(audience))
                .bytes(ticket)
                .toByteArray()));
  }
}
