#include "kernels_check.h"

// NOLINTBEGIN(bugprone-suspicious-include): OP-TEE's dev kit builds the probe from this folder.
#include "../../stream/kernels_scalar.c"
#include "../../stream/kernels_vector.c"
// NOLINTEND(bugprone-suspicious-include)

#define MOST_VALUES 70
#define ROUNDS 12

static int64_t next_value(uint64_t *seed) {
  static const int64_t EDGES[] = {INT64_MIN,  INT64_MIN + 1, -1,       0, 1,
                                  UINT32_MAX, INT64_MAX - 1, INT64_MAX};
  *seed = (*seed * 6364136223846793005U) + 1442695040888963407U;
  return *seed >> 63U ? EDGES[*seed >> 40U & 7U] : (int64_t)(*seed ^ *seed << 29U);
}

/* Everything that one set of kernels makes of the inputs, and a word after each that it must not
 * touch. */
struct outputs {
  int64_t columns[6][MOST_VALUES + 1];
  struct range range;
  struct offset_range offsets;
  wide_int sum;
};

static void run_all(const struct kernels *kernels, const int64_t *a, const int64_t *b, size_t count,
                    struct outputs *outputs) {
  TEE_MemFill(outputs, 0x5A, sizeof(*outputs));
  kernels->widen(outputs->columns[0], (const uint8_t *)a + (count % 4), (uint64_t)b[0], count);
  for (int64_t invert = 0; invert <= 1; invert++) {
    kernels->less(outputs->columns[1 + invert], a, b, invert, count);
    kernels->equal(outputs->columns[3 + invert], a, b, invert, count);
  }
  kernels->rank(outputs->columns[5], a, count);
  outputs->range =
      count % 2 == 0 ? (struct range){INT64_MAX, INT64_MIN} : (struct range){b[0], b[0]};
  kernels->cover(&outputs->range, a, count);
  outputs->offsets = count % 2 == 0 ? (struct offset_range){UINT32_MAX, 0}
                                    : (struct offset_range){(uint32_t)b[0], (uint32_t)b[0]};
  kernels->cover_offsets(&outputs->offsets, (const uint8_t *)a + (count % 4), count);
  outputs->sum = kernels->sum(a, count);
}

bool vector_kernels_agree(void) {
  static int64_t a[MOST_VALUES + 1];
  static int64_t b[MOST_VALUES + 1];
  static struct outputs scalar;
  static struct outputs vector;
  uint64_t seed = 1;
  bool agree = best_kernels() != &SCALAR_KERNELS;
  for (size_t round = 0; round < ROUNDS; round++) {
    for (size_t count = 0; count < MOST_VALUES; count++) {
      for (size_t i = 0; i <= MOST_VALUES; i++) {
        a[i] = next_value(&seed);
        b[i] = next_value(&seed);
      }
      run_all(&SCALAR_KERNELS, a + (round % 2), b, count, &scalar);
      run_all(best_kernels(), a + (round % 2), b, count, &vector);
      agree &= same_bytes((const uint8_t *)&scalar, (const uint8_t *)&vector, sizeof(scalar));
    }
  }
  return agree;
}
