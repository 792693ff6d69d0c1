/* Adds one row to a group's totals. */
#pragma once

#include "hash.h"
#include "stream_ta.h"

/* With no `aggregates`, all are sums. Returns the row's carries. */
SPECIALIZED uint64_t accumulate(struct hash_key key, int64_t *total, const int64_t *row,
                                const uint8_t *aggregates, size_t count) {
  uint64_t carries = 0;
  uint64_t from_below = 0; /* What the low words of a sum have carried. */
  bool seeks_least = false;
  int comparison = 0; /* Of the row with the total, in the words of this extreme so far. */
#pragma GCC unroll 2
  for (size_t i = 0; i < count; i++) {
    uint8_t how = aggregates == NULL ? AGGREGATE_SUM : aggregates[i];
    wide_int value = total[i];
    if (how == AGGREGATE_SUM) {
      value += (wide_int)row[i] + from_below;
      from_below = 0;
    } else if (how == AGGREGATE_LOW) {
      wide_uint sum = (wide_uint)(uint64_t)total[i] + (uint64_t)row[i] + from_below;
      from_below = (uint64_t)(sum >> 64U);
      value = (int64_t)sum;
    } else {
      seeks_least = how == AGGREGATE_FURTHER ? seeks_least : how == AGGREGATE_MIN;
      if (how != AGGREGATE_FURTHER || comparison == 0) {
        comparison = (row[i] > total[i]) - (row[i] < total[i]);
      }
      value = (comparison < 0) == seeks_least ? row[i] : total[i];
    }
    total[i] = (int64_t)value;
    carries = add_carry(key, carries, value);
  }
  return carries;
}
