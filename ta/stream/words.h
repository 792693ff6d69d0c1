/* Arithmetic on words and rows that many files share. */
#pragma once

#include "bytes.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a batch's values are read in place");

__extension__ typedef __int128 wide_int;
__extension__ typedef unsigned __int128 wide_uint;

/* Copied into each caller, so that loops over a key or a row can have constant bounds. */
#define SPECIALIZED static inline __attribute__((always_inline))

#define SIGN_BIT ((uint64_t)1 << 63U)

static inline uint64_t lower(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

static inline uint64_t higher(uint64_t a, uint64_t b) {
  return a > b ? a : b;
}

static inline uint64_t minus_or_zero(uint64_t a, uint64_t b) {
  return a - lower(a, b);
}

static inline unsigned bit_length(uint64_t value) {
  return value == 0 ? 0 : 64U - (unsigned)__builtin_clzll(value);
}

static inline bool fits_word(wide_int value) {
  return value >= INT64_MIN && value <= INT64_MAX;
}

/* Rounds half away from zero. The dividend is at most 2^126 in size, and the divisor is not 0. */
static inline wide_int divide_rounding(wide_int dividend, int64_t divisor) {
  wide_int size = dividend < 0 ? -dividend : dividend;
  wide_int unit = divisor < 0 ? -(wide_int)divisor : divisor;
  wide_int quotient = (size + (unit / 2)) / unit;
  return (dividend < 0) != (divisor < 0) ? -quotient : quotient;
}

/* For one row, where a call would cost more than the copy. `to` is not above an overlapping `from`.
 */
static inline void copy_row(int64_t *to, const int64_t *from, size_t width) {
  for (size_t i = 0; i < width; i++) {
    int64_t word = from[i];
    __asm__("" : "+r"(word)); /* Keeps the compiler from making the loop a call again. */
    to[i] = word;
  }
}

static inline void copy_words(int64_t *to, const int64_t *from, size_t count) {
  TEE_MemMove(to, from, count * sizeof(int64_t));
}

static inline bool same_words(const int64_t *a, const int64_t *b, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (a[i] != b[i]) {
      return false;
    }
  }
  return true;
}
