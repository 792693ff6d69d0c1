/* INGEST and SEGMENT: the only way in. */
#include "operations.h"

/* Beside the source's own flags. */
#define FLAG_NEW_RUN 1U /* In the record, as is the next. */
#define FLAG_FOLLOWS 8U
#define FLAG_GAP 1U /* In the answer, as are the rest. */
#define FLAG_STOPS 8U
#define FLAG_FUTURE 16U
#define FLAG_OUTSIDE 32U
#define FLAG_REJECTED 64U

/* The window of a batch's first segment from `window` on, or STREAM_END. */
static uint64_t next_segment(const struct worker *worker, const struct reference *batch,
                             uint64_t window) {
  if (!batch->share_windows) {
    window = events_next_window(&worker->manifest, batch->array, window);
  }
  return window < batch->until ? window : STREAM_END;
}

/* Counts the batch's segments, and extends the source's reach over them. */
static uint32_t plan_segments(struct worker *worker, struct source *source, struct reference *batch,
                              const struct events *events, uint64_t passed_before) {
  uint32_t count = 0;
  if (batch->array != NULL) {
    uint64_t first = higher(passed_before, higher(worker->sources.next, source->from));
    if (worker->manifest.paced_rows > 0) {
      first = worker->sources.next;
      batch->until = lower(batch->until, first + 1);
    } else if (batch->share_windows) {
      const struct window_range range = events_shared_windows(&worker->manifest, events);
      first = higher(first, range.first);
      batch->until = lower(batch->until, range.until);
    } else if (worker->manifest.hop < worker->manifest.size) {
      /* Segments overlap, so the difference of two counts could be that of a few events. */
      batch->is_veiled =
          events_smallest_pane(&worker->manifest, batch->array) <= STREAM_MAX_VEILED_EVENTS;
    }
    batch->window = next_segment(worker, batch, first);
  }
  for (uint64_t window = batch->window; window != STREAM_END;
       window = next_segment(worker, batch, window + 1)) {
    source->reach = higher(source->reach, window + 1);
    count++;
  }
  if (count == 0) {
    arena_retire(&worker->workspace.arena, batch->array);
    batch->array = NULL;
  }
  return count;
}

static enum stream_status take_batch(struct worker *worker, struct source *source,
                                     const struct envelope *envelope, const struct content *content,
                                     const struct hint *hint, struct writer *answer) {
  const struct manifest *manifest = &worker->manifest;
  REFUSE_UNLESS(bytes_equal(envelope->origin, BYTES(source->principal, source->principal_size)) &&
                    filter_matches(manifest->streams[source->stream].filter, envelope->topic),
                STREAM_NOT_A_SOURCE);
  /* The relay lets these out at any age, and whenever the host likes. */
  REFUSE_UNLESS((envelope->flags & FLAG_WILL) == 0 && ((envelope->flags & FLAG_RETAIN) == 0 ||
                                                       envelope->sent_at >= manifest->issued_at),
                STREAM_NOT_LIVE);
  struct batch batch;
  if (!batch_parse(manifest, source->stream, envelope, content, &batch)) {
    REFUSE_UNLESS(source_reject(source, envelope), STREAM_REPEATED);
    AUDIT(&worker->audit, RECORD_REJECT, source->id);
    return STREAM_NOT_A_BATCH;
  }
  REFUSE_UNLESS(source_expects(source, &batch, envelope->sent_at), STREAM_REPEATED);
  if (is_timed_by_message(manifest, source->stream)) {
    source_order_time(source, &batch);
  }
  struct events events;
  REFUSE_UNLESS(references_have_room(&worker->references, 1) &&
                    events_load(&worker->workspace, manifest, source->stream, &batch,
                                source->watermark, hint->placement, &events),
                STREAM_NO_MEMORY);

  uint64_t watermark = source_take_watermark(manifest, source, &batch, &events);
  unsigned new_run = (source_starts_run(source, &batch) ? FLAG_NEW_RUN : 0) |
                     (source_follows_on(source, &batch) ? FLAG_FOLLOWS : 0);
  uint64_t passed_before = windows_passed(manifest, source->watermark);
  uint64_t horizon = 0;
  bool has_gap = source_accept(&worker->sources, source, &batch, envelope->sent_at, watermark,
                               &events, &horizon);
  if (events.is_rejected) {
    AUDIT(&worker->audit, RECORD_REJECT, source->id);
  }
  if (has_gap) {
    AUDIT(&worker->audit, RECORD_GAP, source->id, horizon);
  }
  struct reference reference = {.array = events.array,
                                .window = STREAM_END,
                                .until = source->until,
                                .source = source->id,
                                .node = NODE_OF_BATCH,
                                .share_windows = events.share_windows};
  uint32_t segments = plan_segments(worker, source, &reference, &events, passed_before);
  worker->may_not_proceed |=
      segments > 1 || windows_passed(manifest, source->watermark) > passed_before;
  worker->late += events.late;
  windows_share_final(&worker->windows, source, passed_before);
  AUDIT(&worker->audit, RECORD_INGRESS, source->id, batch.sequence, watermark, envelope->sent_at,
        new_run | source->flags, events.late, segments, source->reach, hint->recorded,
        bad_events(events.future, events.outside));

  answer_reference(worker, reference, answer);
  write_u32(answer, segments);
  write_u64(answer, reference.window);
  write_u64(answer, source->watermark);
  write_u64(answer, batch.lateness < STREAM_END ? batch.lateness : 0);
  write_u8(answer,
           (uint8_t)((has_gap && horizon > 0 ? FLAG_GAP : 0) | source->flags |
                     (batch.stops ? FLAG_STOPS : 0) | (events.future > 0 ? FLAG_FUTURE : 0) |
                     (events.outside > 0 ? FLAG_OUTSIDE : 0) |
                     (events.is_rejected ? FLAG_REJECTED : 0)));
  return STREAM_OK;
}

static struct hello_key *find_key(struct worker *worker, const uint8_t id[KEY_ID_SIZE]) {
  for (size_t i = 0; i < lower(worker->hello_count, STREAM_MAX_KEYS); i++) {
    if (same_bytes(worker->keys[i].id, id, KEY_ID_SIZE)) {
      return &worker->keys[i];
    }
  }
  return NULL;
}

enum stream_status stream_ingest(struct worker *worker, struct reader *body,
                                 struct writer *answer) {
  uint32_t source_id = read_u32(body);
  struct hint hint = read_hint(body);
  struct envelope envelope;
  REFUSE_UNLESS(envelope_parse(read_rest(body), LEG_DOWN, &envelope) && reader_finish(body),
                STREAM_MALFORMED);
  PASS(resolve_hint(worker, &hint));
  struct source *source = sources_find(&worker->sources, source_id);
  REFUSE_UNLESS(source != NULL, STREAM_NOT_A_SOURCE);
  struct hello_key *key = find_key(worker, envelope.key_id);
  REFUSE_UNLESS(key != NULL, STREAM_UNKNOWN_KEY);
  struct content content;
  enum stream_status status = status_of(
      content_open(&envelope, &worker->aead, key->secret, &key->down, worker->content, &content));
  if (status == STREAM_OK) {
    status = take_batch(worker, source, &envelope, &content, &hint, answer);
  }
  wipe(worker->content, content.size);
  return status;
}

/* Whether the hint lets a batch's own uArray become its last segment, which saves a copy. */
static bool may_stay(const struct hint *hint, const struct uarray *batch) {
  return hint->kind == HINT_NONE || hint->placement.after == batch;
}

enum stream_status stream_segment(struct worker *worker, struct reader *body,
                                  struct writer *answer) {
  uint64_t value = read_u64(body);
  struct hint hint = read_hint(body);
  REFUSE_UNLESS(reader_finish(body), STREAM_MALFORMED);
  struct reference *batch = NULL;
  PASS(resolve(worker, value, &batch));
  PASS(resolve_hint(worker, &hint));
  REFUSE_UNLESS(batch->node == NODE_OF_BATCH, STREAM_NOT_IN_MANIFEST);
  /* A source is not forgotten before its reach is closed, nor that before its batches are cut. */
  const struct source *source = sources_find(&worker->sources, batch->source);
  REFUSE_UNLESS(source != NULL, STREAM_INTERNAL);
  REFUSE_UNLESS(references_have_room(&worker->references, 1) &&
                    windows_can_open(&worker->windows, batch->window),
                STREAM_NO_MEMORY);

  struct arena *arena = &worker->workspace.arena;
  struct reference segment = {
      .window = batch->window, .source = source->id, .node = source->stream};
  const struct window *window = windows_find(&worker->windows, segment.window);
  uint64_t next = next_segment(worker, batch, segment.window + 1);
  if (window == NULL || window->status == WINDOW_COMPLETE) {
    if (batch->array->width == worker->manifest.nodes[source->stream].width && next == STREAM_END &&
        may_stay(&hint, batch->array)) {
      segment.array = batch->array;
      batch->array = NULL;
    } else {
      segment.array = events_cut(arena, &worker->manifest, source->stream, batch->array,
                                 batch->share_windows, segment.window, hint.placement);
    }
    REFUSE_UNLESS(segment.array != NULL, STREAM_NO_MEMORY);
    uint32_t rows = segment.array->rows;
    segment.bound = batch->is_veiled || rows <= STREAM_MAX_VEILED_EVENTS ? rows : 0;
    windows_open(&worker->windows, segment.window);
  }
  bool is_small = segment.bound > 0;
  uint64_t age = audit_age(&worker->audit, batch->id);
  if (is_small) {
    fold_small_segment(worker, &segment);
    AUDIT(&worker->audit, RECORD_SMALL_SEGMENT, age, segment.window);
    write_u64(answer, 0);
  } else {
    AUDIT(&worker->audit, RECORD_SEGMENT, age, segment.window, hint.recorded);
    answer_reference(worker, segment, answer);
  }
  batch->window = next;
  write_u64(answer, segment.window);
  write_u64(answer, batch->window);
  write_u8(answer, is_small);
  if (batch->window == STREAM_END) {
    arena_retire(arena, references_remove(&worker->references, batch));
  }
  return STREAM_OK;
}
