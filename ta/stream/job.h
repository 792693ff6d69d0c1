/* What the files of the primitives share. */
#pragma once

#include "primitives.h"

/* A primitive at work. Its inputs are in the step's order, and its output is open. */
struct job {
  struct workspace *workspace;
  const struct task *task;
  const struct node *step;
  const struct uarray *left;
  const struct uarray *right;
  struct uarray *output;
  size_t rows; /* Written so far. */
  enum window_status fault;
  uint64_t carries;
};

static inline bool open_output(struct job *job, uint64_t rows) {
  job->output = arena_open(&job->workspace->arena, job->task->placement, rows, job->step->width);
  return job->output != NULL;
}

static inline int64_t *next_row(struct job *job) {
  return row_of(job->output, job->rows++);
}

/* Where the group of rows that starts at `start` ends. */
SPECIALIZED size_t group_end(const struct uarray *array, size_t start, size_t keys) {
  size_t end = keys == 0 ? array->rows : start + 1;
  while (end < array->rows && same_words(row_of(array, start), row_of(array, end), keys)) {
    end++;
  }
  return end;
}

/* Adds a row to a group's totals, by the step's aggregates. */
void add_to_group(struct job *job, int64_t *totals, const int64_t *row);

/* In lookup.c. */
enum window_status look_up(struct job *job);

/* In stateful.c. */
enum window_status moving_average(struct job *job);
enum window_status lag(struct job *job);
enum window_status sessions(struct job *job);
