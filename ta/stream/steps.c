/* RUN and ABANDON. A step runs only on the nodes that it names, and once on each uArray. */
#include "operations.h"

/* Both inputs of a step may be one uArray. */
static void consume(struct worker *worker, struct reference *input, uint8_t step) {
  if (input == NULL || input->value == 0) {
    return;
  }
  input->consumers &= ~((uint64_t)1 << step);
  if (input->consumers == 0) {
    arena_retire(&worker->workspace.arena, references_remove(&worker->references, input));
  }
}

/* Two inputs are of one window: only window steps have two, and only one window is running. */
static enum stream_status read_inputs(struct worker *worker, struct reader *body, uint8_t index,
                                      struct reference *inputs[2]) {
  const struct node *step = &worker->manifest.nodes[index];
  size_t count = step->input_count == 2 ? 2 : 1;
  REFUSE_UNLESS(body->input.size - body->position == count * sizeof(uint64_t), STREAM_MALFORMED);
  for (size_t i = 0; i < count; i++) {
    PASS(resolve(worker, read_u64(body), &inputs[i]));
    REFUSE_UNLESS(inputs[i]->node == step->inputs[i] && (inputs[i]->consumers >> index & 1U),
                  STREAM_NOT_IN_MANIFEST);
  }
  return STREAM_OK;
}

enum stream_status stream_run(struct worker *worker, struct reader *body, struct writer *answer) {
  const struct manifest *manifest = &worker->manifest;
  uint8_t index = read_u8(body);
  struct hint hint = read_hint(body);
  REFUSE_UNLESS(!body->failed, STREAM_MALFORMED);
  REFUSE_UNLESS(index >= manifest->stream_count && index < manifest->node_count,
                STREAM_NOT_IN_MANIFEST);
  const struct node *step = &manifest->nodes[index];
  bool folds = step->phase == PHASE_FOLD;
  REFUSE_UNLESS(!folds || hint.kind == HINT_NONE, STREAM_MALFORMED);
  struct reference *inputs[2] = {NULL, NULL};
  PASS(read_inputs(worker, body, index, inputs));
  PASS(resolve_hint(worker, &hint));
  REFUSE_UNLESS(folds || references_have_room(&worker->references, 1), STREAM_NO_MEMORY);

  struct reference output = {
      .window = inputs[0]->window, .source = inputs[0]->source, .node = index};
  const struct task task = {
      .step = step,
      .inputs = {inputs[0]->array, inputs[1] == NULL ? NULL : inputs[1]->array},
      .placement = folds ? AS_STATE : hint.placement,
      .window_start = (int64_t)(output.window * manifest->hop),
      .state = &worker->averages[index]};
  struct uarray *accumulator =
      folds ? windows_accumulator(&worker->windows, output.window, index, output.source) : NULL;
  enum window_status status = primitive_fold(&worker->workspace, &task, accumulator, &output.array);
  REFUSE_UNLESS(status != WINDOW_TOO_LARGE, STREAM_NO_MEMORY);
  if (status != WINDOW_COMPLETE) {
    fail_window(worker, output.window, status);
    return STREAM_WINDOW_FAILED;
  }
  struct audit *audit = &worker->audit;
  AUDIT(audit, RECORD_RUN + (unsigned)index, audit_age(audit, inputs[0]->id),
        inputs[1] == NULL ? 0 : audit_age(audit, inputs[1]->id), hint.recorded);
  consume(worker, inputs[0], index);
  consume(worker, inputs[1], index);
  if (folds) {
    windows_add(&worker->windows, windows_open(&worker->windows, output.window), index,
                output.source, output.array);
    write_u64(answer, 0);
  } else {
    answer_reference(worker, output, answer);
  }
  return STREAM_OK;
}

enum stream_status stream_abandon(struct worker *worker, struct reader *body,
                                  struct writer *answer) {
  (void)answer;
  uint64_t number = read_u64(body);
  REFUSE_UNLESS(reader_finish(body) && number < windows_before(&worker->manifest, STREAM_END),
                STREAM_MALFORMED);
  if (number < worker->sources.next) {
    REFUSE_UNLESS(worker->result.stage == STAGE_RUNNING && number == worker->result.summary.first,
                  STREAM_OUT_OF_ORDER);
  } else {
    REFUSE_UNLESS(windows_can_open(&worker->windows, number), STREAM_NO_MEMORY);
    const struct window *window = windows_find(&worker->windows, number);
    if (window != NULL && window->status != WINDOW_COMPLETE) {
      return STREAM_OK; /* It keeps its first cause. */
    }
  }
  fail_window(worker, number, WINDOW_TOO_LARGE);
  return STREAM_OK;
}
