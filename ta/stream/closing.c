/* CLOSE, GIVE_UP and RESULT: the checks that stand between a window's events and the way out. */
#include "bounds.h"
#include "operations.h"
#include "pace.h"
#include "veil.h"

/* INCOMPLETE goes before any failure, and otherwise the first cause stands. */
static void note_status(struct summary *summary, enum window_status status) {
  if (summary->status == WINDOW_COMPLETE || status == WINDOW_INCOMPLETE) {
    summary->status = status;
  }
}

static enum stream_status add_other_workers(const struct worker *worker, struct summary *summary) {
  for (size_t i = 1; i < worker->sources.workers; i++) {
    const struct summary *other = &worker->channels[i].summary;
    REFUSE_UNLESS(worker->channels[i].has_summary, STREAM_TOO_EARLY);
    summary->last = lower(summary->last, other->last);
    summary->version = (uint32_t)lower(summary->version, other->version);
    summary->late += other->late;
    summary->census.included += other->census.included;
    summary->census.awaited += other->census.awaited;
    summary->census.past_silence += other->census.past_silence;
    summary->census.passed += other->census.passed;
    summary->census.left_out += other->census.left_out;
    note_status(summary, other->status);
  }
  return STREAM_OK;
}

/* The host cannot call a source absent before the bound has passed, by the TA's own time. */
static enum stream_status keep_to_overdue(const struct worker *worker, struct summary *summary) {
  const struct manifest *manifest = &worker->manifest;
  uint64_t now =
      worker->hello_count == 0 ? 0 : lower(worker_time(worker, audit_clock()), STREAM_END - 1);
  uint64_t overdue = windows_passed(manifest, minus_or_zero(now, manifest_bound(manifest)));
  REFUSE_UNLESS(overdue > summary->first, STREAM_TOO_EARLY);
  summary->last = lower(summary->last, overdue - 1);
  return STREAM_OK;
}

static enum stream_status judge_coverage(const struct worker *worker, bool gives_up,
                                         struct summary *summary) {
  const struct census *census = &summary->census;
  uint16_t minimum = worker->manifest.minimum_sources;
  if (worker->manifest.paced_rows > 0) {
    return STREAM_OK; /* No row depends on another source, and none is held back for one. */
  }
  if (worker->sources.worker != 0) {
    return census->awaited == 0 || minimum > 0 || gives_up ? STREAM_OK : STREAM_TOO_EARLY;
  }
  PASS(add_other_workers(worker, summary));
  if (census->passed == 0 ||
      (census->awaited > 0 && (minimum == 0 || census->past_silence < minimum))) {
    REFUSE_UNLESS(gives_up, STREAM_TOO_EARLY);
    PASS(keep_to_overdue(worker, summary));
  }
  /* No values go out with a list of sources that is cut short. */
  uint32_t quorum = manifest_quorum(&worker->manifest);
  if (census->left_out > 0 &&
      (quorum == 0 || census->included < quorum || census->left_out > STREAM_MAX_SOURCES)) {
    note_status(summary, WINDOW_INCOMPLETE);
  }
  return STREAM_OK;
}

static void name_left_out(struct worker *worker) {
  const struct sources *sources = &worker->sources;
  for (size_t i = 0; i < sources->count && worker->left_out_count < STREAM_MAX_SOURCES; i++) {
    if (source_is_left_out(sources, &sources->all[i], sources->next)) {
      worker->left_out[worker->left_out_count++] = sources->all[i].id;
    }
  }
}

static void retire_arrays(struct worker *worker) {
  struct result *result = &worker->result;
  while (result->array_count > 0) {
    arena_retire(&worker->workspace.arena, result->arrays[--result->array_count]);
  }
}

/* Makes one veiled uArray of a fold's veiled pieces and its other rows, or loses the window. */
static void add_veiled(struct worker *worker, struct window *window, size_t place) {
  struct arena *arena = &worker->workspace.arena;
  uint8_t index = worker->manifest.folds[place];
  const struct node *fold = &worker->manifest.nodes[index];
  struct uarray *others = worker->result.arrays[place];
  uint64_t rows = lower((uint64_t)others->rows + window_bound(window, place), UINT32_MAX);
  uint32_t bound =
      veil_bound(worker, bound_of_rows(fold, rows, 0, worker->sources.next_id), fold->width);
  struct uarray *all = NULL;
  arena_veil(arena, true);
  if (window->fault != WINDOW_TOO_LARGE &&
      windows_gather(&worker->windows, window, index, &all) == WINDOW_COMPLETE &&
      others->rows > 0) {
    struct uarray *veiled = all;
    if (primitive_combine(&worker->workspace, fold, others, veiled, &all) != WINDOW_COMPLETE) {
      all = NULL;
    }
    arena_retire(arena, veiled);
  }
  arena_veil(arena, false);
  arena_retire(arena, others);
  if (all == NULL || all->rows > bound) {
    arena_retire(arena, all);
    all = NULL;
    veil_lose(worker, window->number);
  }
  worker->result.arrays[place] = all;
  worker->result.bounds[place] = bound;
}

/* Moves the window's folds into the result, unless the host knows that it can have no rows. */
static void gather_folds(struct worker *worker, struct window *window) {
  struct result *result = &worker->result;
  note_status(&result->summary, window->status);
  for (size_t i = 0; result->summary.status == WINDOW_COMPLETE && i < worker->manifest.fold_count;
       i++) {
    if (windows_gather(&worker->windows, window, worker->manifest.folds[i], &result->arrays[i]) !=
        WINDOW_COMPLETE) {
      retire_arrays(worker);
      fail_window(worker, window->number);
      result->summary.status = WINDOW_TOO_LARGE;
      result->summary.last = window->number;
      break;
    }
    result->array_count++;
    if (window_bound(window, i) > 0) {
      add_veiled(worker, window, i);
    }
  }
  window->carries += take_carries(&worker->workspace);
  note_fault(&result->fault, worker->has_lost_averages ? WINDOW_TOO_LARGE : window->fault);
  note_fault(&result->fault, overflow_if(window->carries != 0));
  windows_remove(&worker->windows, window);
}

static void announce(struct worker *worker, struct writer *answer) {
  struct result *result = &worker->result;
  const struct summary *summary = &result->summary;
  size_t outputs = worker->sources.worker == 0 ? result->array_count : 0;
  AUDIT(&worker->audit, RECORD_CLOSE, summary->first, summary->last - summary->first,
        summary->status, outputs);
  write_u64(answer, summary->first);
  write_u64(answer, summary->last);
  write_u8(answer, (uint8_t)summary->status);
  write_u8(answer, (uint8_t)outputs);
  for (size_t i = 0; i < outputs; i++) {
    const struct reference fold = {.array = result->arrays[i],
                                   .window = summary->first,
                                   .bound = result->bounds[i],
                                   .node = worker->manifest.folds[i]};
    answer_reference(worker, fold, answer);
  }
  worker->operations[worker->operations_done].reference = 0; /* None begins this answer. */
  result->array_count -= outputs;
  result->stage = outputs > 0 ? STAGE_RUNNING : STAGE_READY;
}

static enum stream_status close_windows(struct worker *worker, bool gives_up, struct reader *body,
                                        struct writer *answer) {
  struct sources *sources = &worker->sources;
  struct summary summary = {
      .first = sources->next, .version = sources->version, .late = worker->late};
  summary.last = lower(read_u64(body), windows_before(&worker->manifest, STREAM_END) - 1);
  REFUSE_UNLESS(reader_finish(body), STREAM_MALFORMED);
  REFUSE_UNLESS(worker->result.stage == STAGE_OPEN && summary.last >= summary.first,
                STREAM_OUT_OF_ORDER);
  summary.census = sources_census(sources, &summary.last);
  PASS(judge_coverage(worker, gives_up, &summary));
  uint64_t unfinished = references_lowest_window(&worker->references);
  REFUSE_UNLESS(unfinished > summary.first, STREAM_UNFINISHED);
  REFUSE_UNLESS(references_have_room(&worker->references, worker->manifest.fold_count),
                STREAM_NO_MEMORY);

  struct window *window = windows_find(&worker->windows, summary.first);
  uint64_t next_with_events = lower(unfinished, windows_lowest(&worker->windows));
  summary.last = window != NULL ? summary.first : lower(summary.last, next_with_events - 1);
  /* The rows of a run of empty windows are those of each, so a session must end in a single one. */
  if (window != NULL) {
    worker->sessions_until = summary.first + 1 + worker->manifest.lingering;
  } else if (sources->worker == 0 && summary.first < worker->sessions_until) {
    summary.last = summary.first;
  }
  worker->result = (struct result){.summary = summary};
  name_left_out(worker);
  if (window != NULL || (sources->worker == 0 && worker->manifest.runs_when_empty)) {
    gather_folds(worker, windows_open(&worker->windows, summary.first));
  }
  worker->late = 0;
  sources_note_close(sources);
  sources_advance(sources, worker->result.summary.last + 1);
  announce(worker, answer);
  return STREAM_OK;
}

enum stream_status stream_close(struct worker *worker, struct reader *body, struct writer *answer) {
  return close_windows(worker, false, body, answer);
}

enum stream_status stream_give_up(struct worker *worker, struct reader *body,
                                  struct writer *answer) {
  return close_windows(worker, true, body, answer);
}

/* Every node leads to the last, so once that exists, the window has no other uArray. */
enum stream_status stream_result(struct worker *worker, struct reader *body,
                                 struct writer *answer) {
  (void)answer;
  uint64_t value = read_u64(body);
  REFUSE_UNLESS(reader_finish(body), STREAM_MALFORMED);
  struct reference *rows = NULL;
  PASS(resolve(worker, value, &rows));
  REFUSE_UNLESS(rows->node + 1 == worker->manifest.node_count, STREAM_NOT_IN_MANIFEST);
  struct result *result = &worker->result;
  result->id = rows->id;
  result->bounds[0] = rows->bound;
  result->arrays[0] = references_remove(&worker->references, rows);
  result->array_count = 1;
  if (worker->manifest.paced_rows > 0) {
    pace_result(worker);
  }
  result->stage = STAGE_READY;
  return STREAM_OK;
}

enum window_status result_status(const struct result *result) {
  return result->array_count > 0 ? result->fault : result->summary.status;
}

bool result_has_values(const struct worker *worker) {
  enum window_status status = result_status(&worker->result);
  return status == WINDOW_COMPLETE ||
         (worker->manifest.paced_rows > 0 &&
          (status == WINDOW_OVERFLOW || status == WINDOW_DIVISION_BY_ZERO));
}

/* An average that skipped a window's events would be a wrong number. */
static void forget_averages(struct worker *worker) {
  bool host_knows = worker->result.summary.status != WINDOW_COMPLETE;
  worker->averages_from = worker->sources.next;
  worker->has_lost_averages = false;
  for (size_t i = worker->manifest.stream_count; i < STREAM_MAX_NODES; i++) {
    struct uarray *averages = worker->averages[i];
    if (host_knows || worker->average_bounds[i] > 0) {
      arena_retire(&worker->workspace.arena, averages);
      worker->averages[i] = NULL;
      worker->average_bounds[i] = host_knows ? 0 : worker->average_bounds[i];
      continue;
    }
    /* The host would see their memory come free. */
    for (size_t row = 0; averages != NULL && row < averages->rows; row++) {
      row_of(averages, row)[averages->width - 1] = NO_AVERAGE;
    }
  }
}

void finish_result(struct worker *worker) {
  /* The other workers have no averages, and their logs must not depend on a fault. */
  if (worker->sources.worker == 0 && !result_has_values(worker)) {
    forget_averages(worker);
  }
  /* A later run thus tells its consumers which result it goes on from. */
  if (worker->manifest.paced_rows > 0) {
    struct reader hash = reader_of(ARRAY_BYTES(worker->last_message_hash));
    worker->averages_from = read_u64(&hash) >> 8U;
  }
  retire_arrays(worker);
  worker->result.stage = STAGE_OPEN;
  worker->has_imported_rows = false;
  for (size_t i = 0; i < STREAM_MAX_WORKERS; i++) {
    struct channel *channel = &worker->channels[i];
    channel->has_summary &= channel->summary.last >= worker->sources.next;
    channel->summary.late = 0;
  }
  size_t kept = 0;
  for (size_t i = 0; i < worker->left_out_count; i++) {
    if (worker->channels[worker->left_out[i] % worker->sources.workers].has_summary) {
      worker->left_out[kept++] = worker->left_out[i];
    }
  }
  worker->left_out_count = kept;
}
