package dev.propolis.query;

import static dev.propolis.query.ViolationException.Kind.DELAYED;
import static dev.propolis.query.ViolationException.Kind.WRONG_RESULT;
import static java.util.Objects.requireNonNull;

import dev.propolis.protocol.internal.crypto.Verified;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.query.internal.audit.OutputMessage;
import dev.propolis.query.internal.audit.OutputMessage.Heading;
import dev.propolis.query.internal.audit.OutputMessage.Part;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Membership;
import dev.propolis.query.internal.manifest.Windowing;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An unbroken stretch of one run's messages. It holds each result against the replay of the log.
 */
final class Run {
  /** A result that has passed every check. Each of its parts holds whole rows. */
  record Result(
      Release release, Heading heading, List<ByteBuffer> parts, Instant sentAt, boolean delayed) {
    @Override
    public String toString() {
      return "Result[" + heading + "]";
    }
  }

  private final Manifest manifest;
  private final Memberships memberships;
  private final Duration maxDelay;
  private final Duration maxSilence;
  private final Replay replay;
  private final int width;
  private final boolean afterBreak;
  private final List<ByteBuffer> parts = new ArrayList<>();
  private int rowBytes;
  private @Nullable Heading unfinished;
  private final Consumer<ViolationException> onDelay;

  /**
   * A delay spoils no value, so it only goes to {@code onDelay}.
   *
   * @param afterBreak whether the consumer has had other messages before this stretch
   */
  Run(
      Verified<Manifest> manifest,
      Memberships memberships,
      boolean fromStart,
      boolean afterBreak,
      Duration maxDelay,
      Duration maxSilence,
      Consumer<ViolationException> onDelay) {
    this.onDelay = onDelay;
    this.afterBreak = afterBreak;
    this.manifest = manifest.get();
    this.memberships = memberships;
    this.maxDelay = maxDelay;
    this.maxSilence = maxSilence;
    replay = new Replay(this.manifest, memberships, fromStart);
    width = this.manifest.program().width();
  }

  Replay replay() {
    return replay;
  }

  Optional<Result> accept(OutputMessage message) throws ViolationException, FormatException {
    Optional<Release> release = replay.replay(message);
    Part part = message.part();
    if (part != null
        && part.heading().first() < replay.firstWindow().orElse(Long.MAX_VALUE)
        && release.isEmpty()) {
      // The replay began after some worker had closed these windows.
      part = null;
    }
    if (release.isPresent() != (part != null && part.last())
        || (unfinished != null && part == null)) {
      throw new ViolationException(
          WRONG_RESULT,
          "the result in message "
              + message.index()
              + " and the egress in its log do not go together");
    }
    if (part != null) {
      add(part);
    }
    Optional<Result> verified =
        release.isEmpty() ? Optional.empty() : Optional.of(finish(release.get(), message));
    try {
      replay.checkProgress(message.clock(), maxDelay, maxSilence);
    } catch (ViolationException overdue) {
      onDelay.accept(overdue);
    }
    return verified;
  }

  private void add(Part part) throws ViolationException {
    int rowSize = width * Long.BYTES;
    if ((unfinished != null && !unfinished.equals(part.heading()))
        || part.width() != width
        || part.rows().remaining() % rowSize != 0
        || part.firstRow() != rowBytes / rowSize) {
      throw new ViolationException(
          WRONG_RESULT,
          "the parts of the result of window " + part.heading().first() + " do not fit together");
    }
    unfinished = part.heading();
    parts.add(part.rows());
    rowBytes = Math.addExact(rowBytes, part.rows().remaining());
  }

  private Result finish(Release release, OutputMessage message) throws ViolationException {
    Heading said = requireNonNull(unfinished);
    Heading shown = release.heading();
    // A message has room for the sources of one membership, and a change can leave out more.
    boolean listIsCut =
        said.leftOut().size() == Membership.MAX_SOURCES
            && shown.leftOut().size() > Membership.MAX_SOURCES;
    if (!said.equals(
            new Heading(
                shown.first(),
                shown.last(),
                shown.status(),
                shown.membershipVersion(),
                shown.late() < 0 ? said.late() : shown.late(),
                listIsCut ? said.leftOut() : shown.leftOut()))
        || (rowBytes > 0 && !release.hasRows())) {
      throw new ViolationException(
          WRONG_RESULT,
          "the result of window "
              + shown.first()
              + " has other windows, sources, status or counts than its log shows");
    }
    // The host can hold the TA's time back, with an old grant in each new instance.
    Instant now = Collections.max(List.of(message.sentAt(), release.notBefore()));
    memberships.checkCurrent(said.membershipVersion(), said.last(), now, maxDelay);
    boolean hidesDelay = afterBreak && release.wasDueAtCheckpoint();
    if (hidesDelay) {
      onDelay.accept(
          new ViolationException(
              DELAYED,
              "the window at %s could have closed before the query was interrupted"
                  .formatted(
                      Instant.ofEpochMilli(manifest.program().windows().start(said.first())))));
    }
    boolean delayed =
        hidesDelay
            || isLateTick(said, message.sentAt())
            || isTooLong(release.outputDelay(), said, "its watermark's arrival")
            || (release.triggerSentAt().isPresent()
                && release.hasRows()
                && isTooLong(
                    Duration.between(release.triggerSentAt().get(), message.sentAt()),
                    said,
                    "its watermark was sent"));
    Result verified = new Result(release, said, List.copyOf(parts), message.sentAt(), delayed);
    unfinished = null;
    parts.clear();
    rowBytes = 0;
    return verified;
  }

  /**
   * The host chooses when a tick ends and which messages it has, so both are held against the time.
   */
  private boolean isLateTick(Heading tick, Instant now) {
    Windowing windows = manifest.program().windows();
    if (!windows.isPaced()) {
      return false;
    }
    long oldest = Long.MAX_VALUE;
    for (ByteBuffer part : parts) {
      for (int at = part.position(); at < part.limit(); at += width * Long.BYTES) {
        oldest = Math.min(oldest, part.getLong(at));
      }
    }
    return isTooLong(
            Duration.ofMillis(now.toEpochMilli() - windows.end(tick.last())), tick, "its end")
        || isTooLong(
            Duration.ofMillis(now.toEpochMilli() - oldest), tick, "one of its events was sent");
  }

  private boolean isTooLong(Duration delay, Heading result, String since) {
    boolean tooLong = delay.compareTo(maxDelay) > 0;
    if (tooLong) {
      onDelay.accept(
          new ViolationException(
              DELAYED,
              "the result of the window at %s left %d ms after %s, and %d ms are allowed"
                  .formatted(
                      Instant.ofEpochMilli(manifest.program().windows().start(result.first())),
                      delay.toMillis(),
                      since,
                      maxDelay.toMillis())));
    }
    return tooLong;
  }
}
