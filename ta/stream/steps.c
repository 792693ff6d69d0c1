/* RUN and ABANDON. A step runs only on the nodes that it names, and once on each uArray. */
#include "bounds.h"
#include "operations.h"
#include "veil.h"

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

/* What the host knows of an input's rows. */
static uint32_t told_rows(const struct reference *input) {
  if (input == NULL) {
    return 0;
  }
  return input->bound > 0 ? input->bound : input->array->rows;
}

/* The bound on the step's output if that is veiled, or 0. */
static uint32_t bound_for(const struct worker *worker, uint8_t index,
                          struct reference *const inputs[2]) {
  const struct node *step = &worker->manifest.nodes[index];
  if (inputs[0]->bound == 0 && (inputs[1] == NULL || inputs[1]->bound == 0) &&
      !step->shape.tells_of_sums && worker->average_bounds[index] == 0) {
    return 0;
  }
  return veil_bound(
      worker,
      bound_of_rows(step, told_rows(inputs[0]), told_rows(inputs[1]), worker->sources.next_id),
      step->width);
}

/* False if the arena has no room. A fold's output goes to its window. */
static bool compute(struct worker *worker, const struct task *task, struct reference *output) {
  struct workspace *workspace = &worker->workspace;
  bool folds = task->step->phase == PHASE_FOLD;
  struct uarray *accumulator =
      folds ? windows_accumulator(&worker->windows, output->window, output->node, output->source)
            : NULL;
  if (primitive_fold(workspace, task, accumulator, &output->array) != WINDOW_COMPLETE) {
    return false;
  }
  if (folds) {
    windows_add(&worker->windows, windows_open(&worker->windows, output->window), output->node,
                output->source, output->array);
    output->array = NULL;
  }
  note_fault(&workspace->fault, overflow_if(take_carries(workspace) != 0));
  note_fault(veil_fault(worker, output->window), workspace->fault);
  workspace->fault = WINDOW_COMPLETE;
  return true;
}

/* Whatever has become of the step, its averages are veiled from now on. */
static void veil_averages(struct worker *worker, const struct reference *output,
                          size_t rows_before) {
  const struct node *step = &worker->manifest.nodes[output->node];
  struct uarray **averages = &worker->averages[output->node];
  uint32_t *bound = &worker->average_bounds[output->node];
  uint64_t rows = (*bound > 0 ? *bound : rows_before) + output->bound;
  *bound =
      veil_bound(worker, bound_of_averages(step, rows, worker->sources.next_id), step->state_width);
  if (*averages != NULL && (!(*averages)->is_veiled || (*averages)->rows > *bound)) {
    arena_retire(&worker->workspace.arena, *averages);
    *averages = NULL;
    worker->result.fault = WINDOW_TOO_LARGE;
  }
}

/* It cannot be refused: where the arena has no room, a window is lost. */
static void compute_veiled(struct worker *worker, const struct task *task,
                           struct reference *output) {
  struct arena *arena = &worker->workspace.arena;
  const struct node *step = task->step;
  size_t averages_before = *task->state == NULL ? 0 : (*task->state)->rows;
  arena_veil(arena, true);
  while (*veil_fault(worker, output->window) != WINDOW_TOO_LARGE &&
         !compute(worker, task, output)) {
    if (step->phase == PHASE_WINDOW || !veil_lose_heaviest(worker)) {
      veil_lose(worker, output->window);
    }
  }
  arena_veil(arena, false);
  /* Only a worker with a newer membership than this one's can bring more rows than that. */
  if (output->array != NULL && output->array->rows > output->bound) {
    arena_retire(arena, output->array);
    output->array = NULL;
    veil_lose(worker, output->window);
  }
  if (step->phase == PHASE_FOLD) {
    window_add_bound(windows_open(&worker->windows, output->window), step->place, output->bound);
  } else if (step->state_width > 0) {
    veil_averages(worker, output, averages_before);
  }
}

/* False if it is not veiled, and the arena has no room. */
static bool run_step(struct worker *worker, uint8_t index, struct reference *const inputs[2],
                     struct placement placement, struct reference *output) {
  const struct manifest *manifest = &worker->manifest;
  const struct node *step = &manifest->nodes[index];
  *output = (struct reference){.window = inputs[0]->window,
                               .source = inputs[0]->source,
                               .bound = bound_for(worker, index, inputs),
                               .node = index};
  const struct task task = {
      .step = step,
      .inputs = {inputs[0]->array, inputs[1] == NULL ? NULL : inputs[1]->array},
      .placement = step->phase == PHASE_FOLD ? AS_STATE : placement,
      .window_start = (int64_t)window_start(manifest, output->window),
      .window_end = step->phase == PHASE_WINDOW
                        ? (int64_t)window_end(manifest, worker->result.summary.last)
                        : 0,
      .table = &worker->table,
      .leaves_faulty_rows_out = manifest->paced_rows > 0,
      .state = &worker->averages[index]};
  if (output->bound == 0) {
    return compute(worker, &task, output);
  }
  compute_veiled(worker, &task, output);
  return true;
}

/* Up to its fold a step has one input, and that is an earlier node. */
void fold_small_segment(struct worker *worker, struct reference *segment) {
  const struct node *nodes = worker->manifest.nodes;
  struct uarray *arrays[STREAM_MAX_NODES];
  uint32_t bounds[STREAM_MAX_NODES];
  arrays[segment->node] = segment->array;
  bounds[segment->node] = segment->bound;
  for (uint64_t due = nodes[segment->node].consumers; due != 0; due &= due - 1) {
    uint8_t index = (uint8_t)__builtin_ctzll(due);
    uint8_t from = nodes[index].inputs[0];
    segment->array = arrays[from];
    segment->bound = bounds[from];
    struct reference output;
    (void)run_step(worker, index, (struct reference *const[2]){segment, NULL},
                   (struct placement){.kind = UARRAY_STREAMING}, &output);
    arrays[index] = output.array;
    bounds[index] = output.bound;
    due |= nodes[index].phase == PHASE_FOLD ? 0 : nodes[index].consumers;
    bool is_last_consumer = nodes[from].consumers >> index == 1;
    if (is_last_consumer) {
      arena_retire(&worker->workspace.arena, arrays[from]);
    }
  }
}

enum stream_status stream_run(struct worker *worker, struct reader *body, struct writer *answer) {
  const struct manifest *manifest = &worker->manifest;
  uint8_t index = read_u8(body);
  struct hint hint = read_hint(body);
  REFUSE_UNLESS(!body->failed, STREAM_MALFORMED);
  REFUSE_UNLESS(index >= manifest->stream_count && index < manifest->node_count,
                STREAM_NOT_IN_MANIFEST);
  bool folds = manifest->nodes[index].phase == PHASE_FOLD;
  REFUSE_UNLESS(!folds || hint.kind == HINT_NONE, STREAM_MALFORMED);
  struct reference *inputs[2] = {NULL, NULL};
  PASS(read_inputs(worker, body, index, inputs));
  PASS(resolve_hint(worker, &hint));
  REFUSE_UNLESS(folds || references_have_room(&worker->references, 1), STREAM_NO_MEMORY);

  struct reference output;
  REFUSE_UNLESS(run_step(worker, index, inputs, hint.placement, &output), STREAM_NO_MEMORY);
  struct audit *audit = &worker->audit;
  AUDIT(audit, RECORD_RUN + (unsigned)index, audit_age(audit, inputs[0]->id),
        inputs[1] == NULL ? 0 : audit_age(audit, inputs[1]->id), hint.recorded);
  consume(worker, inputs[0], index);
  consume(worker, inputs[1], index);
  if (folds) {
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
      return STREAM_OK;
    }
  }
  fail_window(worker, number);
  return STREAM_OK;
}
