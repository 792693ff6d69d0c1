package dev.propolis.query;

import dev.propolis.query.internal.audit.OutputMessage.Heading;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * What the log shows of a result.
 *
 * @param heading what its message must say; the late count is negative if the replay cannot tell
 * @param faults the totals of all sources that have any
 * @param outputDelay from the arrival of the watermark that let its first window close, to its
 *     egress
 * @param triggerSentAt when the source sent that watermark
 * @param wasDueAtCheckpoint whether that watermark came before the replay began
 * @param notBefore a time that had come, as the watermarks show
 * @param includedDigest stands for the set of the sources that are included
 * @param averagesFrom the window at which its moving averages began, or negative if unknown
 * @param isLast whether it reaches from after the last event to all that the ended sources vouch
 *     for
 */
record Release(
    Heading heading,
    List<String> leftOut,
    boolean hasRows,
    boolean hasEvents,
    boolean isLast,
    long includedDigest,
    long averagesFrom,
    List<FaultTally.Totals> faults,
    Duration outputDelay,
    Optional<Instant> triggerSentAt,
    boolean wasDueAtCheckpoint,
    Instant notBefore) {}
