package dev.propolis.query.internal.replay;

import dev.propolis.query.internal.audit.OutputMessage.Heading;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * What the log shows of a result.
 *
 * @param heading what its message must say; the late count is negative if the replay cannot tell
 * @param outputDelay from the arrival of the watermark that let its first window close, to its
 *     egress
 * @param triggerSentAt when the source sent that watermark
 */
public record Release(
    Heading heading,
    List<String> leftOut,
    boolean hasRows,
    Duration outputDelay,
    Optional<Instant> triggerSentAt) {}
