/* What several operations share. */
#include "operations.h"

enum stream_status status_of(TEE_Result result) {
  switch (result) {
    case TEE_SUCCESS:
      return STREAM_OK;
    case TEE_ERROR_SIGNATURE_INVALID:
      return STREAM_BAD_SIGNATURE;
    case TEE_ERROR_MAC_INVALID:
      return STREAM_NOT_AUTHENTIC;
    default:
      return STREAM_INTERNAL;
  }
}

enum stream_status resolve(struct worker *worker, uint64_t value, struct reference **reference) {
  if (value >= 1 && value <= STREAM_MAX_OPERATIONS) {
    REFUSE_UNLESS(value <= worker->operations_done, STREAM_UNKNOWN_REFERENCE);
    value = worker->operations[value - 1].reference;
    REFUSE_UNLESS(value != 0, STREAM_SKIPPED);
  }
  *reference = references_find(&worker->references, value);
  return *reference != NULL ? STREAM_OK : STREAM_UNKNOWN_REFERENCE;
}

struct hint read_hint(struct reader *reader) {
  struct hint hint = {.kind = read_u8(reader), .placement.kind = UARRAY_STREAMING};
  hint.value = read_u64(reader);
  reader_require(reader,
                 hint.kind == HINT_AFTER || (hint.kind == HINT_NONE && hint.value == 0) ||
                     (hint.kind == HINT_PARALLEL && hint.value >= 1 && hint.value <= UINT16_MAX));
  return hint;
}

enum stream_status resolve_hint(struct worker *worker, struct hint *hint) {
  if (hint->kind == HINT_AFTER) {
    struct reference *earlier = NULL;
    PASS(resolve(worker, hint->value, &earlier));
    /* A veiled uArray may be gone by the time that the new one is placed. */
    hint->placement.after =
        earlier->array != NULL && !earlier->array->is_veiled ? earlier->array : NULL;
    hint->recorded = 2 * audit_age(&worker->audit, earlier->id);
  } else if (hint->kind == HINT_PARALLEL) {
    hint->placement.parallel = true;
    hint->recorded = (2 * hint->value) + 1;
  }
  return STREAM_OK;
}

void answer_reference(struct worker *worker, struct reference reference, struct writer *answer) {
  reference.id = worker->audit.next_id++;
  if (reference.node != NODE_OF_BATCH) {
    reference.consumers = worker->manifest.nodes[reference.node].consumers;
  }
  uint64_t value = reference.array != NULL || reference.bound > 0
                       ? references_add(&worker->references, reference)
                       : 0;
  worker->operations[worker->operations_done].reference = value;
  write_u64(answer, value);
}

uint64_t worker_time(const struct worker *worker, uint64_t clock) {
  return worker->hello_time + (clock - worker->hello_clock);
}

void fail_window(struct worker *worker, uint64_t number) {
  AUDIT(&worker->audit, RECORD_FAIL, number, WINDOW_TOO_LARGE);
  references_drop_window(&worker->references, &worker->workspace.arena, number);
  if (number < worker->sources.next) {
    worker->result.summary.status = WINDOW_TOO_LARGE;
    worker->result.stage = STAGE_READY;
  } else {
    struct window *window = windows_open(&worker->windows, number);
    windows_clear(&worker->windows, window);
    window->status = WINDOW_TOO_LARGE;
  }
}
