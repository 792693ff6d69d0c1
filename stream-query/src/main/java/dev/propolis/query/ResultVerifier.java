package dev.propolis.query;

import static dev.propolis.query.ViolationException.Kind.BROKEN_LOG;
import static dev.propolis.query.ViolationException.Kind.DELAYED;
import static dev.propolis.query.ViolationException.Kind.FORGED;
import static dev.propolis.query.ViolationException.Kind.SILENT;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.Verified;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.stream.Column;
import dev.propolis.query.internal.audit.OutputMessage;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Program;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Turns the messages on a query's output topic into verified results. It is thread-safe.
 *
 * <p>It gives each window once and in order, and only after it has replayed the TA's signed log
 * against the manifest: every batch of every source went through exactly the query's steps. It can
 * join a run at any time, and then begins at the next checkpoint.
 *
 * <p>It cannot make the broker deliver, nor tell a source whose batches are all held back from one
 * that sends none. A live consumer calls {@link #checkAlive} every few seconds to notice both, and
 * any delay. A result that is delayed is still given, and says so.
 *
 * <p>After a violation it can go on from the next checkpoint, and reports the windows in between as
 * {@link WindowResult.Status#MISSING}.
 */
public final class ResultVerifier {
  private static final int MAX_ENDED_RUNS = 1024;

  private final Verified<Manifest> manifest;
  private final Memberships memberships;
  private final Duration maxDelay;
  private final Duration maxSilence;
  private final @Nullable Duration maxLag;
  private final @Nullable Clock clock;
  private final Instant started;
  private final Journal journal = new Journal();
  private final Deque<Bytes> endedRuns = new ArrayDeque<>();
  private @Nullable OutputMessage last;
  private @Nullable Run run;
  private Instant heardAt;
  private final WindowSequence windows;
  private Instant resultAt;
  private @Nullable ViolationException untoldDelay;
  private long records;
  private boolean resumed;
  private boolean mayHaveMissed;
  private boolean sawStart;

  /** Sets a verifier up. Its defaults suit a live consumer whose clock is right. */
  public static final class Builder {
    private final byte[] rootKey;
    private final byte[] manifest;
    private final IntFunction<List<byte[]>> memberships;
    private Duration maxDelay = Duration.ofSeconds(60);
    private Duration maxSilence = Duration.ofSeconds(60);
    private @Nullable Duration maxLag;
    private @Nullable Clock clock = Clock.systemUTC();

    private Builder(byte[] rootKey, byte[] manifest, IntFunction<List<byte[]>> memberships) {
      this.rootKey = rootKey.clone();
      this.manifest = manifest.clone();
      this.memberships = memberships;
    }

    /**
     * Sets how long a result may take from its watermark to its egress, and again from there to
     * here; and how long the TA may take to learn of a change of sources. Default: a minute.
     */
    public Builder maxDelay(Duration maxDelay) {
      this.maxDelay = maxDelay;
      return this;
    }

    /** Sets how long the query or one of its workers may be silent. Default: a minute. */
    public Builder maxSilence(Duration maxSilence) {
      this.maxSilence = maxSilence;
      return this;
    }

    /**
     * Sets how long a window may stay open after its end, for events that are timestamped live. By
     * default only the time since the last result counts.
     */
    public Builder maxLag(Duration maxLag) {
      this.maxLag = maxLag;
      return this;
    }

    /** Sets the clock, which must agree with the authorization server's to within the bounds. */
    public Builder clock(Clock clock) {
      this.clock = clock;
      return this;
    }

    /** Accepts messages of any age, as from a saved log. Delays inside the run still count. */
    public Builder withoutClock() {
      clock = null;
      return this;
    }

    /** Returns the verifier, if the root key vouches for the manifest. */
    public ResultVerifier build() throws ViolationException {
      try {
        return new ResultVerifier(this, VerifyingKey.of(rootKey));
      } catch (FormatException | NotAuthenticException e) {
        throw forged(e);
      }
    }
  }

  private ResultVerifier(Builder builder, VerifyingKey root)
      throws FormatException, NotAuthenticException {
    manifest = Manifest.verify(builder.manifest, root);
    memberships = new Memberships(root, manifest, builder.memberships);
    maxDelay = builder.maxDelay;
    maxSilence = builder.maxSilence;
    maxLag = builder.maxLag;
    clock = builder.clock;
    started = clock == null ? Instant.EPOCH : clock.instant();
    heardAt = started;
    resultAt = started;
    windows = new WindowSequence(manifest.get());
  }

  /**
   * Returns a builder. All three arguments must come from the authorization server, never from the
   * broker.
   *
   * @param membershipsAfter gives the signed memberships that are newer than a version
   */
  public static Builder builder(
      byte[] rootKey, byte[] manifest, IntFunction<List<byte[]>> membershipsAfter) {
    return new Builder(rootKey, manifest, membershipsAfter);
  }

  /** Returns the text of the query that is verified. */
  public String sql() {
    return manifest.get().sql();
  }

  /** Returns the columns of its rows. */
  public List<Column> columns() {
    return manifest.get().program().columns();
  }

  /** Returns the topic whose messages go to {@link #accept}. */
  public String outputTopic() {
    return manifest.get().deployment().outputTopic();
  }

  /** Takes the next message's payload, and returns the results that it completes. */
  public synchronized List<WindowResult> accept(byte[] payload) throws ViolationException {
    byte[] copy = payload.clone();
    OutputMessage message = open(copy);
    if (last != null && last.run().equals(message.run()) && message.index() <= last.index()) {
      return List.of();
    }
    Run before = isFollowing() ? run : null;
    Optional<Run.Result> verified = follow(message, copy);
    boolean stale = clock != null && isStale(message, clock.instant());
    if (run == null || !isFollowing()) {
      return List.of();
    }
    boolean isNewRun = !run.equals(before);
    List<WindowResult> results =
        new ArrayList<>(isNewRun ? windows.goOnFrom(run.replay().ancestor()) : List.of());
    if (verified.isPresent()) {
      List<WindowResult> given = windows.deliver(verified.get(), message, stale);
      resultAt = clock == null || given.isEmpty() ? resultAt : clock.instant();
      results.addAll(given);
    } else if (isNewRun) {
      results.addAll(
          windows.joinAt(
              Math.max(run.replay().firstWindow().orElseThrow(), run.replay().pending())));
    }
    return results;
  }

  /**
   * Throws if the query is silent, its results have stopped, or one has been delayed since the last
   * call. An honest outage does that too, and the verifier goes on as before.
   */
  public synchronized void checkAlive() throws ViolationException {
    ViolationException delay = untoldDelay;
    untoldDelay = null;
    if (delay != null) {
      throw delay;
    } else if (clock == null) {
      return;
    }
    if (Duration.between(heardAt, clock.instant()).compareTo(maxSilence) > 0) {
      throw new ViolationException(
          SILENT, "no message that can be verified has been sent since " + heardAt);
    }
    if (run == null || !isFollowing() || hasEnded()) {
      return;
    }
    Program program = manifest.get().program();
    Duration usual =
        maxDelay.plusMillis(
            program.windows().size() + program.greatestLateness() + manifest.get().bound());
    if (Duration.between(resultAt, clock.instant()).compareTo(usual) > 0) {
      throw new ViolationException(
          DELAYED, "no window has ended since " + resultAt + run.replay().awaited());
    } else if (maxLag != null) {
      Instant end =
          Instant.ofEpochMilli(manifest.get().program().windows().end(run.replay().pending()));
      if (Duration.between(end.isAfter(started) ? end : started, clock.instant()).compareTo(maxLag)
          > 0) {
        throw new ViolationException(
            DELAYED, "the window that ends at " + end + " has no result" + run.replay().awaited());
      }
    }
  }

  /** Whether the query's TA has signed this for another deployment, such as an earlier one. */
  public boolean isOfAnotherDeployment(byte[] payload) {
    try {
      return !OutputMessage.verify(payload.clone(), manifest.get().deployment().taKey())
          .manifestHash()
          .equals(manifest.get().hash());
    } catch (FormatException | NotAuthenticException e) {
      return false;
    }
  }

  /** Refuses anything but one whole run: from its first message, until all sources have ended. */
  public synchronized void checkWhole() throws ViolationException {
    if (run == null || !sawStart || run.replay().wasLoaded() || !endedRuns.isEmpty()) {
      throw new ViolationException(
          BROKEN_LOG, "the messages are not those of one run from its start");
    }
    if (!hasEnded()) {
      throw new ViolationException(
          BROKEN_LOG,
          "the log ends before the window at "
              + Instant.ofEpochMilli(
                  manifest.get().program().windows().start(run.replay().pending()))
              + run.replay().awaited());
    }
  }

  /** Whether it has met the start of a run or a checkpoint, and so can verify what follows. */
  public synchronized boolean isFollowing() {
    return run != null && run.replay().firstWindow().isPresent();
  }

  /** Whether all sources have ended, and every result that they allow has been given. */
  public synchronized boolean hasEnded() {
    return run != null && run.replay().isOver();
  }

  /** Returns how many audit records it has replayed. */
  public synchronized long records() {
    return records;
  }

  /**
   * Returns a state for {@link #resume}. Save it after the results so far have been dealt with. It
   * holds recent results in the clear.
   */
  public synchronized byte[] state() {
    return windows.save(journal);
  }

  /**
   * Goes on from a saved state, before the first message. Windows that it cannot verify because
   * messages were lost meanwhile are reported as missing.
   *
   * @return false, having done nothing, if the query has been deployed anew since
   */
  public synchronized boolean resume(byte[] state) throws ViolationException {
    Optional<Journal.Saved> saved;
    try {
      saved = Journal.load(state, manifest.get());
    } catch (FormatException e) {
      throw forged(e);
    }
    if (saved.isPresent()) {
      for (byte[] message : saved.get().messages()) {
        OutputMessage opened = open(message);
        Optional<Run.Result> given = follow(opened, message);
        if (given.isPresent()) {
          windows.recall(given.get(), opened);
        }
      }
      windows.resume(saved.get(), run == null ? OptionalLong.empty() : run.replay().ancestor());
      untoldDelay = null;
      resumed = true;
      allowGap();
    }
    return saved.isPresent();
  }

  /** Says that the consumer was not listening, so that messages may be missing before the next. */
  public synchronized void allowGap() {
    mayHaveMissed = true;
  }

  private OutputMessage open(byte[] payload) throws ViolationException {
    try {
      OutputMessage message = OutputMessage.verify(payload, manifest.get().deployment().taKey());
      if (!message.manifestHash().equals(manifest.get().hash())) {
        throw new ViolationException(
            FORGED, "a message is for another manifest; the query may have been deployed anew");
      }
      return message;
    } catch (FormatException | NotAuthenticException e) {
      throw forged(e);
    }
  }

  private boolean isStale(OutputMessage message, Instant now) {
    Duration age = Duration.between(message.sentAt(), now);
    boolean stale = age.abs().compareTo(maxDelay) > 0;
    // What was queued for a consumer while it was down is old through no fault of the broker.
    if (stale && !(resumed && message.sentAt().isBefore(started))) {
      onDelay(
          new ViolationException(
              DELAYED,
              (age.isNegative()
                      ? "message %d is dated %d ms ahead of this machine's clock"
                      : "message %d arrives %d ms after it was sent, by this machine's clock")
                  .formatted(message.index(), age.abs().toMillis())));
    }
    return stale;
  }

  private void onDelay(ViolationException delay) {
    untoldDelay = untoldDelay == null ? delay : untoldDelay;
  }

  private Optional<Run.Result> follow(OutputMessage message, byte[] encoded)
      throws ViolationException {
    if (endedRuns.contains(message.run())) {
      throw new ViolationException(
          BROKEN_LOG, "message " + message.index() + " is from a run that has ended");
    } else if (last != null
        && !last.run().equals(message.run())
        && Duration.between(message.sentAt(), last.sentAt()).compareTo(maxDelay) > 0) {
      throw new ViolationException(
          BROKEN_LOG, "message " + message.index() + " is from an older run than the one before");
    }
    // The run is put back only if the message passes, so that nothing builds on a failed replay.
    Run current = run;
    run = null;
    boolean hasFollowed = last != null;
    if (!continues(message) || current == null) {
      sawStart = message.index() == 1;
      current =
          new Run(
              manifest, memberships, sawStart, hasFollowed, maxDelay, maxSilence, this::onDelay);
      journal.clear();
    }
    long before = current.replay().records();
    Optional<Run.Result> verified;
    try {
      verified = current.accept(message);
    } catch (FormatException e) {
      throw forged(e);
    }
    run = current;
    if (message.index() == 1 && !current.replay().wasLoaded()) {
      windows.onFreshRun();
    }
    records += current.replay().records() - before;
    journal.add(message.index(), encoded, current.replay().startingPoint());
    if (current.replay().firstWindow().isPresent() && message.sentAt().isAfter(heardAt)) {
      heardAt = clock == null ? message.sentAt() : earlier(message.sentAt(), clock.instant());
    }
    return verified;
  }

  /** Whether the message is the next in its chain. If not, it must be the start of a stretch. */
  private boolean continues(OutputMessage message) throws ViolationException {
    OutputMessage before = last;
    boolean excused = mayHaveMissed;
    last = message;
    mayHaveMissed = false;
    if (before == null) {
      return false;
    } else if (!before.run().equals(message.run())) {
      endedRuns.add(before.run());
      if (endedRuns.size() > MAX_ENDED_RUNS) {
        endedRuns.remove();
      }
      return false;
    } else if (message.index() != before.index() + 1) {
      if (!excused) {
        throw new ViolationException(
            BROKEN_LOG, "message " + message.index() + " follows message " + before.index());
      }
      return false;
    } else if (!message.previous().equals(before.hash())) {
      throw new ViolationException(
          BROKEN_LOG, "message " + message.index() + " does not name the one before it");
    }
    return true;
  }

  private static Instant earlier(Instant first, Instant second) {
    return first.isBefore(second) ? first : second;
  }

  private static ViolationException forged(Exception cause) {
    return new ViolationException(FORGED, String.valueOf(cause.getMessage()));
  }
}
