/*
 * The trusted primitives. Each gives a produced uArray and WINDOW_COMPLETE, or nothing and
 * WINDOW_TOO_LARGE if the arena has no room. None changes its inputs. A value that has no exact
 * answer stops none of them, since the host would see that: they note it in the workspace.
 */
#pragma once

#include "manifest.h"

/* In the place of an average that is forgotten. */
#define NO_AVERAGE INT64_MIN

struct lookup_table {
  struct uarray *room; /* NULL if the query has none. Its first `rows` are in use, sorted by key. */
  size_t rows;
  uint8_t keys;
};

struct task {
  const struct node *step;
  const struct uarray *inputs[2];
  struct placement placement;
  int64_t window_start;
  int64_t window_end; /* In a window step, that of the last window that the close covers. */
  const struct lookup_table *table;
  bool leaves_faulty_rows_out; /* So that one event cannot cost a tick the alerts of the others. */
  struct uarray **state;       /* The rows that it keeps, or a NULL. Replaced on success. */
};

/* For a fold, gives the piece that this one input adds. */
MUST_CHECK enum window_status primitive_run(struct workspace *workspace, const struct task *task,
                                            struct uarray **output);

/*
 * As primitive_run(), but on success it may have added some rows straight to `accumulator`, which
 * is a piece of the same fold or NULL. The output then holds only the others.
 */
MUST_CHECK enum window_status primitive_fold(struct workspace *workspace, const struct task *task,
                                             struct uarray *accumulator, struct uarray **output);

/* Makes one piece of two. */
MUST_CHECK enum window_status primitive_combine(struct workspace *workspace,
                                                const struct node *fold, const struct uarray *a,
                                                const struct uarray *b, struct uarray **output);
