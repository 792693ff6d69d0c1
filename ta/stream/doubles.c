#include "doubles.h"

#define NOT_A_NUMBER __builtin_nan("")
/* From here on, every double is a whole number. */
#define ALL_WHOLE 0x1p52
#define WORD_RANGE 0x1p63
/* The natural logarithm of 2, times 2^64. */
#define LN_2 0xB17217F7D1CF79ACU
#define SERIES_TERMS 20
/* Two to a power of this many bits, 64 of them after the point, is far beyond any double. */
#define POWER_BITS 76

struct double_parts double_split(double value) {
  uint64_t bits = (union double_bits){.value = value}.bits & ~SIGN_BIT;
  uint64_t leading_one = (uint64_t)1 << (unsigned)FRACTION_BITS;
  uint64_t biased = bits / leading_one;
  return (struct double_parts){(bits % leading_one) + (biased == 0 ? 0 : leading_one),
                               (int)higher(biased, 1) - EXPONENT_BIAS - FRACTION_BITS};
}

static double power_of_two(int exponent) {
  int biased = exponent + EXPONENT_BIAS;
  uint64_t kept = biased < 1 ? 1 : lower((uint64_t)biased, (uint64_t)2 * EXPONENT_BIAS);
  return (union double_bits){.bits = kept << (unsigned)FRACTION_BITS}.value;
}

/* In two steps, since the factor need not be a double itself. */
double double_scale(double value, int exponent) {
  return value * power_of_two(exponent / 2) * power_of_two(exponent - (exponent / 2));
}

static double truncated(double x) {
  return __builtin_fabs(x) < ALL_WHOLE ? (double)(int64_t)x : x;
}

static bool is_odd(double whole) {
  return !equals(truncated(whole / 2), whole / 2);
}

static double rounded(double x, bool ties_to_even) {
  double whole = truncated(x);
  double rest = __builtin_fabs(x - whole);
  bool goes_away = rest > 0.5 || (equals(rest, 0.5) && (!ties_to_even || is_odd(whole)));
  return goes_away ? whole + __builtin_copysign(1, x) : whole;
}

/* The builtin would call libm, to set errno. */
static double square_root(double x) {
  double root = 0;
#if defined(__aarch64__)
  __asm__("fsqrt %d0, %d1" : "=w"(root) : "w"(x));
#else
  __asm__("sqrtsd %1, %0" : "=x"(root) : "x"(x));
#endif
  return root;
}

/* Exact, with the sign of `x`. The divisor is not 0. */
static double remainder_of(double x, double divisor) {
  if (__builtin_fabs(x) < __builtin_fabs(divisor)) {
    return x;
  }
  struct double_parts a = double_split(x);
  struct double_parts b = double_split(divisor);
  uint64_t rest = a.mantissa % b.mantissa;
  for (int due = a.exponent - b.exponent; due > 0; due -= 64) {
    rest = (uint64_t)(((wide_uint)rest << lower((uint64_t)due, 64)) % b.mantissa);
  }
  return __builtin_copysign(double_scale((double)rest, b.exponent), x);
}

/* Of the size of a number that is not 0, times 2^64. Each squaring gives one more bit. */
static wide_int logarithm(double x) {
  struct double_parts parts = double_split(x);
  unsigned top = bit_length(parts.mantissa >> 1U);
  uint64_t mantissa = parts.mantissa << (63U - top);
  wide_int result = parts.exponent + (int)top;
  for (size_t i = 0; i < 64; i++) {
    wide_uint square = (wide_uint)mantissa * mantissa;
    unsigned reaches_two = (unsigned)(square >> 127U);
    result = (2 * result) + reaches_two;
    mantissa = (uint64_t)(square >> (63U + reaches_two));
  }
  return result;
}

/* Two to the power of `exponent / 2^64`, from the series of e^x for its fraction. */
static double exponential(wide_int exponent) {
  uint64_t fraction = (uint64_t)exponent;
  uint64_t x = (uint64_t)((wide_uint)fraction * LN_2 >> 64U);
  uint64_t sum = SIGN_BIT; /* It has 63 bits after the point. */
  for (uint64_t term = SERIES_TERMS; term > 0; term--) {
    sum = SIGN_BIT + ((uint64_t)((wide_uint)sum * x >> 64U) / term);
  }
  return double_scale((double)sum, (int)(int64_t)((wide_uint)exponent >> 64U) - 63);
}

/* It works with ten more bits than a double has, so a power that is a double comes out exact. */
static double power(double x, double y) {
  if (equals(y, 0) || equals(x, 0)) {
    return y < 0 ? NOT_A_NUMBER : (double)equals(y, 0);
  }
  if (x < 0 && !equals(truncated(y), y)) {
    return NOT_A_NUMBER;
  }
  wide_int base = logarithm(x);
  struct double_parts factor = double_split(y);
  wide_uint most = (wide_uint)1 << (unsigned)POWER_BITS;
  wide_uint size = (wide_uint)(base < 0 ? -base : base) * factor.mantissa;
  size >>= factor.exponent < 0 ? lower((uint64_t)-factor.exponent, 127) : 0;
  for (int due = factor.exponent; due > 0 && size < most; due--) {
    size *= 2;
  }
  wide_int exponent = (wide_int)(size < most ? size : most);
  double result = exponential((base < 0) == (y < 0) ? exponent : -exponent);
  return x < 0 && is_odd(y) ? -result : result;
}

static double compute(uint8_t opcode, double a, double b) {
  switch (opcode) {
    case OP_DOUBLE_ADD:
      return a + b;
    case OP_DOUBLE_SUBTRACT:
      return a - b;
    case OP_DOUBLE_MULTIPLY:
      return a * b;
    case OP_DOUBLE_DIVIDE:
      return equals(b, 0) ? 0 : a / b;
    case OP_DOUBLE_REMAINDER:
      return equals(b, 0) ? 0 : remainder_of(a, b);
    case OP_POWER:
      return power(a, b);
    case OP_SQRT:
      return square_root(a);
    case OP_FLOOR:
      return truncated(a) > a ? truncated(a) - 1 : truncated(a);
    default:
      return rounded(a, opcode == OP_TO_INTEGER);
  }
}

enum window_status doubles_operate(uint8_t opcode, int64_t *a, const int64_t *b, size_t count) {
  bool divides = opcode == OP_DOUBLE_DIVIDE || opcode == OP_DOUBLE_REMAINDER;
  bool has_zero = false;
  bool overflow = false;
  for (size_t i = 0; i < count; i++) {
    has_zero |= divides && b[i] == 0;
    double result =
        opcode == OP_TO_DOUBLE ? (double)a[i] : compute(opcode, double_of(a[i]), double_of(b[i]));
    bool fits = opcode == OP_TO_INTEGER ? result >= -WORD_RANGE && result < WORD_RANGE
                                        : __builtin_isfinite(result) != 0;
    overflow |= !fits;
    result = fits ? result : 0;
    a[i] = opcode == OP_TO_INTEGER ? (int64_t)result : word_of(result);
  }
  return has_zero ? WINDOW_DIVISION_BY_ZERO : overflow_if(overflow);
}
