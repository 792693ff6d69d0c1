#include "primitives.h"

#include "aggregates.h"
#include "expression.h"
#include "job.h"
#include "table.h"

/* Returns the block's fault. If the task leaves faulty rows out, such a block adds none. */
static enum window_status take_block(struct job *job, const struct block *block) {
  bool filters = job->step->primitive == PRIMITIVE_FILTER;
  const int64_t *values = job->workspace->blocks[0];
  enum window_status fault = WINDOW_COMPLETE;
  struct reader code = reader_of(job->step->code);
  for (size_t word = 0; !reader_finish(&code); word++) {
    struct bytes expression = read_bytes16(&code);
    if (!filters && expression_copy(expression, block, row_of(job->output, job->rows) + word,
                                    job->step->width)) {
      continue;
    }
    note_fault(&fault, expression_run(job->workspace, expression, block));
    if (!filters) {
      copy_column(row_of(job->output, job->rows) + word, job->step->width, values, 1, block->count);
    }
  }
  if (fault != WINDOW_COMPLETE && job->task->leaves_faulty_rows_out) {
    return fault;
  }
  for (size_t i = 0; filters && i < block->count; i++) {
    if (values[i] != 0) {
      copy_row(next_row(job), block->rows + (i * block->width), block->width);
    }
  }
  job->rows += filters ? 0 : block->count;
  return fault;
}

static enum window_status filter_or_project(struct job *job) {
  const struct uarray *input = job->left;
  if (!open_output(job, input->rows)) {
    return WINDOW_TOO_LARGE;
  }
  for (size_t start = 0; start < input->rows; start += BLOCK_ROWS) {
    const struct block block = {row_of(input, start), input->width,
                                lower(BLOCK_ROWS, input->rows - start), job->task->window_start};
    enum window_status fault = take_block(job, &block);
    note_fault(&job->fault, fault);
    for (size_t i = 0;
         fault != WINDOW_COMPLETE && job->task->leaves_faulty_rows_out && i < block.count; i++) {
      (void)take_block(
          job, &(struct block){row_of(input, start + i), block.width, 1, block.window_start});
    }
  }
  return WINDOW_COMPLETE;
}

static wide_int aggregate(const struct kernels *kernels, uint8_t how, const int64_t *column,
                          size_t width, size_t count) {
  /* A lone column is contiguous, and goes to a kernel whole. */
  size_t stretch = width == 1 ? count : 0;
  if (how == AGGREGATE_SUM) {
    wide_int total = stretch > 0 ? kernels->sum(column, stretch) : 0;
    for (size_t i = stretch; i < count; i++) {
      total += column[i * width];
    }
    return total;
  }
  struct range range = {column[0], column[0]};
  if (stretch > 0) {
    kernels->cover(&range, column, stretch);
  }
  for (size_t i = stretch; i < count; i++) {
    range.min = column[i * width] < range.min ? column[i * width] : range.min;
    range.max = column[i * width] > range.max ? column[i * width] : range.max;
  }
  return how == AGGREGATE_MIN ? range.min : range.max;
}

void add_to_group(struct job *job, int64_t *totals, const int64_t *row) {
  const struct node *step = job->step;
  const struct hash_key key = job->workspace->hash_key;
  uint64_t carries =
      accumulate(key, totals + step->group, row + step->group, step->code.data, step->code.size);
  job->carries += weigh_carries(carries, hash_words(key, totals, step->group));
}

/* REDUCE, UNIQUE and TOP_K over sorted rows, which may be the output's own. */
static void collapse(struct job *job, const struct uarray *sorted) {
  const struct node *step = job->step;
  const struct hash_key key = job->workspace->hash_key;
  for (size_t start = 0, end = 0; start < sorted->rows; start = end) {
    end = group_end(sorted, start, step->group);
    const int64_t *first = row_of(sorted, start);
    if (step->primitive != PRIMITIVE_REDUCE) {
      size_t kept = lower(step->limit, end - start);
      copy_row(row_of(job->output, job->rows), first, kept * step->width);
      job->rows += kept;
      continue;
    }
    int64_t *row = next_row(job);
    if (step->links_words) {
      copy_row(row, first, step->width);
      for (size_t i = start + 1; i < end; i++) {
        add_to_group(job, row, row_of(sorted, i));
      }
      continue;
    }
    copy_row(row, first, step->group);
    uint64_t carries = 0;
    for (size_t word = step->group; word < step->width; word++) {
      wide_int value = aggregate(job->workspace->kernels, step->code.data[word - step->group],
                                 first + word, step->width, end - start);
      carries = add_carry(key, carries, value);
      row[word] = (int64_t)value;
    }
    job->carries += weigh_carries(carries, hash_words(key, row, step->group));
  }
}

static enum window_status reduce(struct job *job) {
  bool gives_one_row = job->step->primitive == PRIMITIVE_REDUCE && job->step->group == 0;
  if (!open_output(job, gives_one_row ? 1 : job->left->rows)) {
    return WINDOW_TOO_LARGE;
  }
  collapse(job, job->left);
  return WINDOW_COMPLETE;
}

/* SORT, MERGE and CONCAT. With no keys, merging is concatenating. */
static enum window_status merge(struct job *job) {
  size_t rows = (size_t)job->left->rows + (job->right == NULL ? 0 : job->right->rows);
  if (!open_output(job, rows)) {
    return WINDOW_TOO_LARGE;
  }
  if (job->right == NULL) {
    copy_words(job->output->words, job->left->words, words_in(job->left));
  } else {
    merge_rows(job->output->words, job->left, job->right, job->step->order);
  }
  job->rows = rows;
  return WINDOW_COMPLETE;
}

static bool open_for_groups(struct job *job) {
  size_t groups = 0;
  for (size_t start = 0; start < job->left->rows;
       start = group_end(job->left, start, job->step->group)) {
    groups++;
  }
  return open_output(job, groups);
}

static enum window_status quantile(struct job *job) {
  const struct node *step = job->step;
  const struct uarray *input = job->left;
  size_t keys = step->group;
  size_t value = input->width - 1U;
  if (!open_for_groups(job)) {
    return WINDOW_TOO_LARGE;
  }
  for (size_t start = 0, end = 0; start < input->rows; start = end) {
    end = group_end(input, start, keys);
    size_t last = end - 1; /* A flag before the value sorts the NULLs to the end. */
    while (value > keys && last > start && row_of(input, last)[keys] != 0) {
      last--;
    }
    uint64_t place = (uint64_t)(last - start) * step->numerator;
    uint64_t rest = place % step->denominator;
    size_t below = start + (place / step->denominator);
    int64_t *row = next_row(job);
    copy_row(row, row_of(input, start), keys);
    row[keys] = row_of(input, below)[value];
    row[keys + 1] = row_of(input, below + (rest > 0))[value];
    row[keys + 2] = (int64_t)rest;
  }
  return WINDOW_COMPLETE;
}

static enum window_status median(struct job *job) {
  const struct uarray *input = job->left;
  size_t keys = job->step->group;
  if (!open_for_groups(job)) {
    return WINDOW_TOO_LARGE;
  }
  for (size_t start = 0, end = 0; start < input->rows; start = end) {
    end = group_end(input, start, keys);
    int64_t *row = next_row(job);
    copy_row(row, row_of(input, (start + end - 1) / 2), keys + 1);
    row[keys + 1] = row_of(input, (start + end) / 2)[keys];
  }
  return WINDOW_COMPLETE;
}

SPECIALIZED uint64_t pair_by(struct job *job, uint8_t keys) {
  /* Copies, which no write to a row can be thought to change. */
  const struct uarray left = *job->left;
  const struct uarray right = *job->right;
  int64_t *out = job->output == NULL ? NULL : job->output->words;
  uint64_t pairs = 0;
  for (size_t l = 0, r = 0; l < left.rows && r < right.rows;) {
    int comparison = compare_rows(row_of(&left, l), row_of(&right, r), (struct order){keys, 0});
    if (comparison != 0) {
      l += comparison < 0;
      r += comparison > 0;
      continue;
    }
    size_t left_end = group_end(&left, l, keys);
    size_t right_end = group_end(&right, r, keys);
    pairs += (uint64_t)(left_end - l) * (right_end - r);
    for (; out != NULL && l < left_end; l++) {
      for (size_t match = r; match < right_end; match++) {
        copy_row(out, row_of(&left, l), left.width);
        copy_row(out + left.width, row_of(&right, match) + keys, (size_t)right.width - keys);
        out += left.width + right.width - keys;
      }
    }
    l = left_end;
    r = right_end;
  }
  return pairs;
}

/* Counts the pairs, and writes them if the output is open. */
static uint64_t pair_rows(struct job *job) {
  return job->step->group == 1 ? pair_by(job, 1) : pair_by(job, job->step->group);
}

static enum window_status join(struct job *job) {
  if (!open_output(job, pair_rows(job))) {
    return WINDOW_TOO_LARGE;
  }
  job->rows = pair_rows(job);
  return WINDOW_COMPLETE;
}

static void write_left_row(struct job *job, const int64_t *left, const int64_t *right) {
  size_t keys = job->step->group;
  int64_t *out = next_row(job);
  copy_row(out, left, job->left->width);
  for (size_t word = keys; word < job->right->width; word++) {
    out[job->left->width + word - keys] = right == NULL ? 0 : right[word];
  }
  out[job->step->width - 1] = right == NULL;
}

/* Counts the rows of a left join, and writes them if the output is open. */
static uint64_t pair_every_left_row(struct job *job) {
  const struct uarray *left = job->left;
  const struct uarray *right = job->right;
  const struct order keys = job->step->order;
  uint64_t rows = 0;
  for (size_t l = 0, r = 0; l < left->rows;) {
    while (r < right->rows && compare_rows(row_of(right, r), row_of(left, l), keys) < 0) {
      r++;
    }
    bool has_partner = r < right->rows && same_words(row_of(right, r), row_of(left, l), keys.keys);
    size_t each = has_partner ? group_end(right, r, keys.keys) - r : 1;
    for (size_t end = group_end(left, l, keys.keys); l < end; l++) {
      rows += each;
      for (size_t i = 0; job->output != NULL && i < each; i++) {
        write_left_row(job, row_of(left, l), has_partner ? row_of(right, r + i) : NULL);
      }
    }
  }
  return rows;
}

static enum window_status left_join(struct job *job) {
  if (!open_output(job, pair_every_left_row(job))) {
    return WINDOW_TOO_LARGE;
  }
  (void)pair_every_left_row(job);
  return WINDOW_COMPLETE;
}

/* SQL's aggregates give a row even over no rows. A further word says whether it is that one. */
static enum window_status one_row(struct job *job) {
  const struct uarray *input = job->left;
  if (!open_output(job, 1)) {
    return WINDOW_TOO_LARGE;
  }
  int64_t *row = next_row(job);
  for (size_t i = 0; i < input->width; i++) {
    row[i] = input->rows == 0 ? 0 : input->words[i];
  }
  row[input->width] = input->rows == 0;
  return WINDOW_COMPLETE;
}

static enum window_status (*const PRIMITIVES[])(struct job *) = {
    [PRIMITIVE_FILTER] = filter_or_project,
    [PRIMITIVE_PROJECT] = filter_or_project,
    [PRIMITIVE_SORT] = merge,
    [PRIMITIVE_MERGE] = merge,
    [PRIMITIVE_CONCAT] = merge,
    [PRIMITIVE_REDUCE] = reduce,
    [PRIMITIVE_UNIQUE] = reduce,
    [PRIMITIVE_TOP_K] = reduce,
    [PRIMITIVE_MEDIAN] = median,
    [PRIMITIVE_JOIN] = join,
    [PRIMITIVE_EWMA] = moving_average,
    [PRIMITIVE_ONE_ROW] = one_row,
    [PRIMITIVE_QUANTILE] = quantile,
    [PRIMITIVE_LEFT_JOIN] = left_join,
    [PRIMITIVE_LAG] = lag,
    [PRIMITIVE_SESSION] = sessions,
    [PRIMITIVE_LOOKUP] = look_up,
};

/* If the input is out of order, puts a sorted temporary copy in its place. */
static bool put_in_order(struct job *job, const struct uarray **input, struct uarray **copy) {
  if (*input == NULL || is_sorted(*input, job->step->order)) {
    return true;
  }
  *copy = arena_open(&job->workspace->arena, AS_TEMPORARY, (*input)->rows, (*input)->width);
  if (*copy == NULL) {
    return false;
  }
  copy_words((*copy)->words, (*input)->words, words_in(*input));
  *input = *copy;
  return sort_rows(job->workspace, *copy, (*copy)->rows, job->step->order);
}

static enum window_status finish(struct job *job, enum window_status status,
                                 struct uarray **output) {
  if (status == WINDOW_COMPLETE) {
    arena_produce(&job->workspace->arena, job->output, job->rows);
    *output = job->output;
    note_fault(&job->workspace->fault, job->fault);
    job->workspace->carries += job->carries;
  } else {
    arena_retire(&job->workspace->arena, job->output);
  }
  return status;
}

enum window_status primitive_run(struct workspace *workspace, const struct task *task,
                                 struct uarray **output) {
  struct job job = {.workspace = workspace,
                    .task = task,
                    .step = task->step,
                    .left = task->inputs[0],
                    .right = task->inputs[1]};
  struct uarray *copies[2] = {NULL, NULL};
  enum window_status status = WINDOW_TOO_LARGE;
  if (put_in_order(&job, &job.left, &copies[0]) && put_in_order(&job, &job.right, &copies[1])) {
    status = PRIMITIVES[task->step->primitive](&job);
  }
  arena_retire(&workspace->arena, copies[0]);
  arena_retire(&workspace->arena, copies[1]);
  return finish(&job, status, output);
}

enum window_status primitive_fold(struct workspace *workspace, const struct task *task,
                                  struct uarray *accumulator, struct uarray **output) {
  struct sifted sifted;
  if (accumulator == NULL ||
      !table_sift(workspace, task->step, accumulator, task->inputs[0], &sifted)) {
    return primitive_run(workspace, task, output);
  }
  struct task rest = *task;
  rest.inputs[0] = sifted.rest;
  enum window_status status = primitive_run(workspace, &rest, output);
  table_finish(workspace, accumulator, &sifted, status == WINDOW_COMPLETE);
  return status == WINDOW_TOO_LARGE ? primitive_run(workspace, task, output) : status;
}

enum window_status primitive_combine(struct workspace *workspace, const struct node *fold,
                                     const struct uarray *a, const struct uarray *b,
                                     struct uarray **output) {
  const struct task task = {.step = fold, .placement = AS_STATE};
  struct job job = {.workspace = workspace, .task = &task, .step = fold, .left = a, .right = b};
  enum window_status status = merge(&job);
  if (status == WINDOW_COMPLETE && PRIMITIVES[fold->primitive] == reduce) {
    job.rows = 0;
    collapse(&job, job.output);
  }
  return finish(&job, status, output);
}
