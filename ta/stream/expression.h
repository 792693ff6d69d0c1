/* The manifest's expressions: the only code of the user's that runs in the TA. */
#pragma once

#include "workspace.h"

/* Whether the code is well-formed, reads only `width` words, and keeps within the stack. */
MUST_CHECK bool expression_is_valid(struct bytes code, size_t width);

/* One bit for each word that valid code reads. All are set if it reads the window's start. */
uint64_t expression_words(struct bytes code);

MUST_CHECK bool expression_is_word(struct bytes code);

struct block {
  const int64_t *rows;
  size_t width;
  size_t count; /* At most BLOCK_ROWS. */
  int64_t window_start;
};

/* Runs valid code, and leaves a value for each row in `workspace->blocks[0]`. It runs to
 * its end whatever it meets, and returns the first fault. */
MUST_CHECK enum window_status expression_run(struct workspace *workspace, struct bytes code,
                                             const struct block *block);

/* Writes the values straight to a column if the code is one word or one constant. False if not. */
MUST_CHECK bool expression_copy(struct bytes code, const struct block *block, int64_t *column,
                                size_t width);
