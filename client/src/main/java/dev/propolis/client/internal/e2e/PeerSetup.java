package dev.propolis.client.internal.e2e;

import dev.propolis.protocol.internal.e2e.Judge;
import dev.propolis.protocol.internal.e2e.Signer;
import java.time.Instant;

/**
 * How a client shows itself to its peers, and judges them.
 *
 * @param offersLastUntil when our own right to read ends, as far as peers are to know
 */
public record PeerSetup(Signer signer, Judge judge, Instant offersLastUntil) {}
