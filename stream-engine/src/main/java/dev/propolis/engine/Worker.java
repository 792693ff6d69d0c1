package dev.propolis.engine;

import dev.propolis.engine.internal.ta.Answer;
import dev.propolis.engine.internal.ta.Hint;
import dev.propolis.engine.internal.ta.Operation;
import dev.propolis.engine.internal.ta.Status;
import dev.propolis.engine.internal.ta.StreamTa;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes its sources' batches through one instance of the TA, as far as the folds.
 *
 * <p>A call takes the sources in turns, with one batch from each. A PROCEED stands between two
 * turns: were a source's first batch refused for want of memory and its second taken, the TA would
 * see a gap.
 */
final class Worker {
  private static final int CALLS_PER_ROUND = 16;
  private static final int SEGMENTS_PER_CALL = 32;
  private static final int MAX_UNCUT = 256;

  /** The rest of the places are for the batches whose watermarks will let windows close. */
  private static final int MAX_UNCUT_AHEAD = MAX_UNCUT / 2;

  /** Generous: a 4-byte value becomes a word, and is copied by a segment and by a step or two. */
  private static final int ARENA_BYTES_PER_BATCH_BYTE = 8;

  /** Hears, on any thread, what has become of batches and windows. */
  interface Listener {
    void onBatch(Source source, long progressBefore);

    /** {@code cause} says why some or all of a source's message does not count. */
    void onBad(Source source, String cause);

    void onLoss(String what);
  }

  /** A batch inside the TA. Once it is folded, the next of its source and call takes its place. */
  private static final class Batch {
    final Source source;
    long reference;
    int segmentsLeft;
    int segmentWeight;
    long nextWindow = Windows.END;
    boolean holdsSource = true;

    Batch(Source source) {
      this.source = source;
    }
  }

  /** A batch's events in one window, on their way to the folds. */
  private final class Segment {
    final Batch batch;
    final Flow flow;
    long window;

    Segment(Batch batch) {
      this.batch = batch;
      flow = new Flow(stepsOf(batch.source), dataflow.nodes, this::onNoMemory);
    }

    void onNoMemory() {
      starved.add(new Starved(batch.source, window));
    }
  }

  /** Work that found no memory. Its window is END if it is a batch that is not yet ingested. */
  private record Starved(Source source, long window) {}

  final Instance instance;
  private final Dataflow dataflow;
  private final Windows windows;
  private final EngineSettings settings;
  private final Listener listener;
  private final OpenWindows open;
  private final SourceQueue ready = new SourceQueue();
  private final List<Batch> uncut = new ArrayList<>();
  private final List<Segment> unfolded = new ArrayList<>();
  private final List<Starved> starved = new ArrayList<>();
  private boolean watermarkCrossed;
  private boolean jammed;

  /** Whether the last batch had at most one segment, and took its source past no window. */
  private boolean lastBatchStayedInWindow;

  /** The TA folds a small segment as it cuts it, and steps that are sent with it go in vain. */
  private boolean lastSegmentWasSmall;

  private long crossingSubmittedAtNanos = System.nanoTime();

  Worker(
      Instance instance,
      Dataflow dataflow,
      Windows windows,
      EngineSettings settings,
      long next,
      Listener listener) {
    this.instance = instance;
    this.dataflow = dataflow;
    this.windows = windows;
    this.settings = settings;
    open = new OpenWindows(next);
    this.listener = listener;
  }

  long next() {
    return open.next();
  }

  /** Returns the time since the submission of the last batch whose watermark passed a window. */
  long nanosSinceCrossing() {
    return System.nanoTime() - crossingSubmittedAtNanos;
  }

  void onClosed(long lastWindow) {
    open.onClosed(lastWindow);
    jammed = false;
  }

  /** Whether, in its last work, a source has passed the next window or its silence. */
  boolean hasCrossed() {
    return watermarkCrossed;
  }

  /** Whether no watermark can come in until some windows are given up. */
  boolean isJammed() {
    return jammed;
  }

  Map<Long, Long> weights() {
    return open.weights();
  }

  Stream<CompletableFuture<Void>> waitingBatches() {
    return ready.waitingBatches();
  }

  void enqueue(Source source, Source.Sealed batch) {
    ready.add(source, batch);
  }

  boolean hasWork() {
    return !ready.isEmpty() || holdsReferences();
  }

  boolean holdsReferences() {
    return !uncut.isEmpty() || !unfolded.isEmpty();
  }

  /** Returns the lowest window with a segment that is not yet folded, or END. */
  long firstUnfinishedWindow() {
    return LongStream.concat(
            uncut.stream().mapToLong(batch -> batch.nextWindow),
            unfolded.stream().mapToLong(segment -> segment.window))
        .min()
        .orElse(Windows.END);
  }

  /**
   * Works until a window may be ready to close, or for a few calls. Returns whether anything was
   * done.
   *
   * @param patient whether sources that are ahead still wait while memory is short
   */
  boolean work(boolean patient) throws EngineException {
    watermarkCrossed = false;
    int calls = 0;
    while (calls < CALLS_PER_ROUND && !watermarkCrossed && callOnce(patient)) {
      calls++;
    }
    return calls > 0;
  }

  /** Gives something up after a round in which nothing could be done. Returns whether it has. */
  boolean relieve(boolean patient) throws EngineException {
    if (!patient && !ready.isEmpty() && !isAhead(ready.first()) && mustWait(ready.first(), false)) {
      return jam();
    }
    Optional<Starved> urgent =
        starved.stream()
            .filter(each -> !patient || each.window() <= next() || !isAhead(each.source()))
            .findFirst();
    if (urgent.isEmpty()) {
      return false;
    }
    long window = open.heaviest().orElse(urgent.get().window());
    if (window == Windows.END) {
      Source source = urgent.get().source();
      if (!uncut.isEmpty() && !isAhead(source)) {
        return jam();
      }
      ready.take(source);
      finishBatch(source, "it does not fit the secure memory");
      ready.putBack(source);
    } else {
      abandon(window);
    }
    return true;
  }

  void abandon(long window) throws EngineException {
    Call.require(instance.call(Operation.abandon(window)), "to abandon a window");
    open.onFailed(window);
    listener.onLoss(
        "the window at "
            + Instant.ofEpochMilli(windows.start(window))
            + " does not fit the "
            + settings.arenaBytes()
            + " bytes of secure memory");
  }

  private boolean callOnce(boolean patient) throws EngineException {
    starved.clear();
    releaseSources();
    Call call = new Call(instance.ta);
    for (Segment segment : unfolded) {
      if (call.hasRoom(segment.flow.stepsLeft(), 0)) {
        segment.flow.addTo(call);
      }
    }
    uncut.forEach(batch -> addSegments(call, batch));
    List<Batch> admitted = admit(call, patient);
    if (call.isEmpty()) {
      return false;
    }
    boolean advanced = instance.run(call);
    unfolded.removeIf(segment -> segment.flow.isOver());
    uncut.addAll(admitted);
    releaseSources();
    uncut.removeIf(batch -> batch.segmentsLeft == 0);
    return advanced;
  }

  /**
   * A source that is behind goes on though its batch cannot, since its next watermark may make
   * room.
   */
  private void releaseSources() {
    for (Batch batch : uncut) {
      if (batch.holdsSource
          && (batch.segmentsLeft == 0
              || (open.haveNoPlaceFor(batch.nextWindow) && !isAhead(batch.source)))) {
        batch.holdsSource = false;
        ready.putBack(batch.source);
      }
    }
  }

  /** Adds as many batches as the free memory is likely to hold, and at least one that is due. */
  private List<Batch> admit(Call call, boolean patient) {
    List<Batch> admitted = new ArrayList<>();
    while (!ready.isEmpty() && !mustWait(ready.first(), patient)) {
      Batch batch = new Batch(ready.first());
      if (!addBatch(call, batch, batch.source.queue.element(), admitted.isEmpty())) {
        break;
      }
      ready.take(batch.source);
      admitted.add(batch);
    }
    if (ready.isEmpty() && isWorthChaining()) {
      addFurtherTurns(call, admitted);
    }
    return admitted;
  }

  /**
   * Batches that the TA skips have been copied to it in vain. So this foresees what PROCEED will
   * say.
   */
  private boolean isWorthChaining() {
    int used = settings.arenaBytes() - instance.ta.freeBytes();
    return used <= settings.arenaBytes() / StreamTa.PROCEED_SHARE
        && !open.areMany()
        && !holdsReferences()
        && lastBatchStayedInWindow;
  }

  private void addFurtherTurns(Call call, List<Batch> admitted) {
    Map<Batch, Iterator<Source.Sealed>> backlogs = new LinkedHashMap<>();
    for (Batch batch : admitted) {
      if (batch.source.queue.size() > 1) {
        backlogs.put(batch, batch.source.queue.stream().skip(1).iterator());
      }
    }
    while (!backlogs.isEmpty() && call.hasRoom(1, 0)) {
      call.add(Operation.proceed(), answer -> Call.require(answer, "to proceed"));
      for (Map.Entry<Batch, Iterator<Source.Sealed>> backlog : backlogs.entrySet()) {
        if (!addBatch(call, backlog.getKey(), backlog.getValue().next(), false)) {
          return;
        }
      }
      backlogs.values().removeIf(backlog -> !backlog.hasNext());
    }
  }

  /** Returns false if the call has no room for it, or, unless it is the first, the arena. */
  private boolean addBatch(Call call, Batch batch, Source.Sealed sealed, boolean isFirst) {
    Source source = batch.source;
    Operation ingest = Operation.ingest(source.id, Hint.NONE, sealed.topic(), sealed.envelope());
    long needed = (long) (call.size() + ingest.size()) * ARENA_BYTES_PER_BATCH_BYTE;
    if ((needed > instance.ta.freeBytes() && !isFirst)
        || !call.hasRoom(2 + stepsOf(source).size(), ingest.size())) {
      return false;
    }
    // Most batches have one segment, and so need only this call.
    int ingested = call.add(ingest, answer -> onIngested(batch, answer));
    Flow steps = addSegment(call, batch, ingested, Hint.NONE);
    if (!lastSegmentWasSmall) {
      steps.addTo(call);
    }
    return true;
  }

  /** Backpressure: a source that cannot help the next window close gets only half of the room. */
  private boolean mustWait(Source source, boolean patient) {
    return isAhead(source)
        ? (patient && isTight()) || uncut.size() >= MAX_UNCUT_AHEAD
        : uncut.size() >= MAX_UNCUT;
  }

  private boolean isTight() {
    return instance.ta.freeBytes() < settings.arenaBytes() / 2 || open.areMany();
  }

  private void addSegments(Call call, Batch batch) {
    Hint hint =
        settings.hints() && batch.segmentsLeft == 1 ? Hint.after(batch.reference) : Hint.NONE;
    int count =
        open.haveNoPlaceFor(batch.nextWindow) ? 0 : Math.min(batch.segmentsLeft, SEGMENTS_PER_CALL);
    for (int i = 0; i < count && call.hasRoom(1 + stepsOf(batch.source).size(), 0); i++) {
      // Each is folded before the next is cut, or their copies could fill the arena.
      addSegment(call, batch, batch.reference, hint).addTo(call);
    }
  }

  /** Returns the segment's steps, which may follow it in this call. */
  private Flow addSegment(Call call, Batch batch, long reference, Hint hint) {
    Segment segment = new Segment(batch);
    segment.flow.set(
        batch.source.stream,
        call.add(Operation.segment(reference, hint), answer -> onCut(segment, answer)));
    return segment.flow;
  }

  private void onIngested(Batch batch, Answer answer) throws EngineException {
    Source source = batch.source;
    switch (answer.status()) {
      case NO_MEMORY -> starved.add(new Starved(source, Windows.END));
      // MQTT delivers at least once.
      case REPEATED -> source.queue.remove().done().complete(null);
      case MALFORMED, NOT_AUTHENTIC, NOT_A_SOURCE, NOT_A_BATCH, NOT_LIVE ->
          finishBatch(source, answer.status().description());
      default -> {
        Answer.Ingested ingested = Call.require(answer, "a batch").ingested();
        batch.reference = ingested.reference();
        batch.segmentsLeft = ingested.segments();
        batch.segmentWeight =
            1 + source.queue.element().envelope().length / Math.max(1, ingested.segments());
        lastBatchStayedInWindow =
            ingested.segments() <= 1
                && windows.passedBy(ingested.watermark()) == windows.passedBy(source.watermark);
        batch.nextWindow = ingested.firstWindow();
        int before = deadlinesPassed(source);
        long progressBefore = source.progress;
        source.onIngested(ingested);
        listener.onBatch(source, progressBefore);
        if (deadlinesPassed(source) > before) {
          watermarkCrossed = true;
          crossingSubmittedAtNanos = source.queue.element().submittedAtNanos();
        }
        finishBatch(source, lossIn(ingested));
      }
    }
  }

  private static @Nullable String lossIn(Answer.Ingested batch) {
    if (batch.unusable()) {
      return "its columns or times do not suit the query";
    } else if (batch.rejected()) {
      return "it is not a JSON object or an array of them, or is beyond their limits";
    } else if (batch.hadFuture()) {
      return "it has events dated in the future";
    }
    return batch.hadOutOfRange() ? "it has values outside the types that the query declares" : null;
  }

  private void onCut(Segment segment, Answer answer) throws EngineException {
    Batch batch = segment.batch;
    segment.window = batch.nextWindow;
    if (answer.status() == Status.NO_MEMORY) {
      if (!open.haveNoPlaceFor(segment.window)) {
        segment.onNoMemory();
      }
      return;
    }
    Answer.Segment cut = Call.require(answer, "to cut a segment").segment();
    batch.segmentsLeft--;
    batch.nextWindow = cut.nextWindow();
    batch.source.onSegment(cut.window());
    lastSegmentWasSmall = cut.folded();
    if (cut.reference() == 0 && !cut.folded()) {
      open.onFailed(cut.window());
      return;
    }
    open.onSegment(cut.window(), batch.segmentWeight);
    if (!cut.folded()) {
      segment.flow.set(batch.source.stream, cut.reference());
      unfolded.add(segment);
    }
  }

  /** Ends the wait of the source's first batch. {@code loss} says why events do not count. */
  private void finishBatch(Source source, @Nullable String loss) {
    if (loss != null) {
      listener.onBad(source, loss);
    }
    source.queue.remove().done().complete(null);
  }

  /** The TA cannot let go of a batch but by cutting it, so windows must end to make room. */
  private boolean jam() {
    boolean isNews = !jammed;
    if (isNews) {
      listener.onLoss(
          "events lie more than "
              + StreamTa.MAX_OPEN_WINDOWS
              + " windows ahead of the watermarks; check the sources' lateness");
    }
    jammed = true;
    return isNews;
  }

  private boolean isAhead(Source source) {
    return windows.longPassedBy(source.watermark) >= next();
  }

  /** Returns 1 once the source has passed the next window, and 2 once it has by the silence. */
  private int deadlinesPassed(Source source) {
    return (windows.passedBy(source.watermark) >= next() ? 1 : 0) + (isAhead(source) ? 1 : 0);
  }

  private List<Dataflow.Task> stepsOf(Source source) {
    return dataflow.perSegment.get(source.stream);
  }
}
