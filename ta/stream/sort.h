/* Sorting and merging rows: the general path under every primitive that groups. */
#pragma once

#include "workspace.h"

struct order {
  uint8_t keys;
  uint64_t descending; /* One bit for each key. */
};

MUST_CHECK bool is_sorted(const struct uarray *array, struct order order);

/* Sorts an open uArray's first `rows`. False if there is no room for a temporary copy. */
MUST_CHECK bool sort_rows(struct workspace *workspace, struct uarray *array, size_t rows,
                          struct order order);

/* Writes the rows of two sorted uArrays of one width, in order. */
void merge_rows(int64_t *out, const struct uarray *a, const struct uarray *b, struct order order);

static inline int compare_rows(const int64_t *a, const int64_t *b, struct order order) {
  for (size_t i = 0; i < order.keys; i++) {
    if (a[i] != b[i]) {
      return (a[i] < b[i]) != (bool)(order.descending >> i & 1U) ? -1 : 1;
    }
  }
  return 0;
}
