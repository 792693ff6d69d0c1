/* Arithmetic on doubles, each held as a word that orders as the number does. There is no libm. */
#pragma once

#include "workspace.h"

#define FRACTION_BITS 52
#define EXPONENT_BIAS 1023

union double_bits {
  double value;
  uint64_t bits;
};

/* Its own inverse: a negative number has all bits but its sign inverted. */
static inline uint64_t flip_if_negative(uint64_t bits) {
  return (bits & SIGN_BIT) == 0 ? bits : bits ^ ~SIGN_BIT;
}

static inline double double_of(int64_t word) {
  return (union double_bits){.bits = flip_if_negative((uint64_t)word)}.value;
}

/* Exact, as is meant here. OP-TEE's dev kit refuses == on doubles. */
static inline bool equals(double a, double b) {
  return a <= b && a >= b;
}

/* Both zeros have one word, so that they group together. */
static inline int64_t word_of(double value) {
  return equals(value, 0) ? 0 : (int64_t)flip_if_negative((union double_bits){.value = value}.bits);
}

/* A double's size is `mantissa * 2^exponent`. */
struct double_parts {
  uint64_t mantissa;
  int exponent;
};

struct double_parts double_split(double value);

/* `value * 2^exponent`. */
double double_scale(double value, int exponent);

/* Runs an opcode from OP_TO_DOUBLE to OP_ROUND. The results replace `a`, and are all finite. */
MUST_CHECK enum window_status doubles_operate(uint8_t opcode, int64_t *a, const int64_t *b,
                                              size_t count);
