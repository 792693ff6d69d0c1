#include "fixed.h"

#include "doubles.h"

#define POINT 96
#define VALUE_RANGE 0x1p95
#define SCATTER_WORDS (FIXED_SQUARE_WORDS + 1)

/* That word of `value * 2^shift`, in two's complement. */
static int64_t word_at(wide_int value, uint64_t shift, uint64_t index) {
  uint64_t start = 64 * index;
  if (start <= shift) {
    return shift - start >= 64 ? 0 : (int64_t)((uint64_t)value << (shift - start));
  }
  wide_uint sign = value < 0 ? ~(wide_uint)0 : 0;
  return (int64_t)((((wide_uint)value ^ sign) >> lower(start - shift, 127)) ^ sign);
}

bool fixed_word(int64_t *word, uint64_t index) {
  double value = double_of(*word);
  struct double_parts parts = double_split(value);
  int place = parts.exponent + POINT;
  uint64_t shift = place < 0 ? 0 : (uint64_t)place;
  wide_int size = parts.mantissa >> (place < 0 ? lower((uint64_t)-place, 63) : 0);
  *word = index < FIXED_VALUE_WORDS ? word_at(value < 0 ? -size : size, shift, index)
                                    : word_at(size * size, 2 * shift,
                                              lower(index - FIXED_VALUE_WORDS, FIXED_SQUARE_WORDS));
  return __builtin_fabs(value) < VALUE_RANGE;
}

static void negate(uint64_t *words, size_t count) {
  uint64_t carry = 1;
  for (size_t i = 0; i < count; i++) {
    words[i] = ~words[i] + carry;
    carry &= words[i] == 0;
  }
}

/* Returns whether the value is negative. */
static bool take_size(uint64_t size[FIXED_VALUE_WORDS], const int64_t value[FIXED_VALUE_WORDS]) {
  for (size_t i = 0; i < FIXED_VALUE_WORDS; i++) {
    size[i] = (uint64_t)value[i];
  }
  bool is_negative = value[FIXED_VALUE_WORDS - 1] < 0;
  if (is_negative) {
    negate(size, FIXED_VALUE_WORDS);
  }
  return is_negative;
}

/* The top 64 bits, of which the last stands for all below it too, round as the whole does. */
static double nearest(const uint64_t *words, size_t count, int point) {
  size_t top = count - 1;
  while (top > 1 && words[top] == 0) {
    top--;
  }
  unsigned dropped = bit_length(words[top]);
  wide_uint leading = (wide_uint)words[top] << 64U | words[top - 1];
  bool has_more = leading >> dropped << dropped != leading;
  for (size_t i = 0; i + 1 < top; i++) {
    has_more |= words[i] != 0;
  }
  return double_scale((double)((uint64_t)(leading >> dropped) | has_more),
                      (int)((64 * (top - 1)) + dropped) - point);
}

int64_t fixed_total(const int64_t value[FIXED_VALUE_WORDS]) {
  uint64_t size[FIXED_VALUE_WORDS];
  bool is_negative = take_size(size, value);
  double total = nearest(size, FIXED_VALUE_WORDS, POINT);
  return word_of(is_negative ? -total : total);
}

/* Adds `a * b` at that word. */
static void add_product(uint64_t total[SCATTER_WORDS], size_t word, uint64_t a, uint64_t b) {
  wide_uint carried = (wide_uint)a * b;
  for (size_t i = word; i < SCATTER_WORDS; i++) {
    carried += total[i];
    total[i] = (uint64_t)carried;
    carried >>= 64U;
  }
}

int64_t fixed_scatter(const int64_t sums[FIXED_SCATTER_WORDS]) {
  uint64_t sum[FIXED_VALUE_WORDS];
  (void)take_size(sum, sums + 1);
  uint64_t scatter[SCATTER_WORDS] = {0};
  for (size_t i = 0; i < FIXED_VALUE_WORDS; i++) {
    for (size_t j = 0; j < FIXED_VALUE_WORDS; j++) {
      add_product(scatter, i + j, sum[i], sum[j]);
    }
  }
  negate(scatter, SCATTER_WORDS);
  for (size_t i = 0; i < FIXED_SQUARE_WORDS; i++) {
    add_product(scatter, i, (uint64_t)sums[0], (uint64_t)sums[1 + FIXED_VALUE_WORDS + i]);
  }
  return word_of(nearest(scatter, SCATTER_WORDS, 2 * POINT));
}
