/* Doubles, their exact sums, and LIKE, against the C library. */
#include "doubles.h"

#include <fnmatch.h>
#include <math.h>

#include "aggregates.h"
#include "fixed.h"
#include "harness.h"
#include "like.h"
#include "seeded.h"

#define ROUNDS 20000

static uint64_t seed;

/* Its size is spread evenly over the powers of two up to `spread` either way. */
static double random_double(int spread) {
  int exponent = (int)(next_random(&seed) % (uint64_t)(2 * spread)) - spread;
  double size = ldexp((double)(next_random(&seed) >> 11U), exponent - 53);
  return next_random(&seed) % 2 ? size : -size;
}

/* Not a number if it fails the window. */
static double operate(uint8_t opcode, double a, double b) {
  int64_t word = word_of(a);
  if (doubles_operate(opcode, &word, &(int64_t){word_of(b)}, 1) != WINDOW_COMPLETE) {
    return NAN;
  }
  return opcode == OP_TO_INTEGER ? (double)word : double_of(word);
}

static bool agrees(double ours, double theirs, double tolerance) {
  return isfinite(theirs)
             ? fabs(ours - theirs) <= (tolerance * fabs(theirs)) + (tolerance > 0 ? 0x1p-1074 : 0)
             : isnan(ours);
}

TEST(operators_on_doubles_give_what_the_c_library_gives) {
  seed = 1;
  for (size_t i = 0; i < ROUNDS; i++) {
    double a = i % 3 == 0 ? round(random_double(8) * 2) / 2 : random_double(i % 2 ? 60 : 1024);
    double b = i % 7 == 0 ? round(random_double(6)) : random_double(i % 5 ? 8 : 1024);
    CHECK((word_of(a) < word_of(b)) == (a < b));
    CHECK(agrees(operate(OP_DOUBLE_MULTIPLY, a, b), a * b, 0));
    CHECK(agrees(operate(OP_DOUBLE_DIVIDE, a, b), b == 0 ? NAN : a / b, 0));
    CHECK(agrees(operate(OP_DOUBLE_REMAINDER, a, b), fmod(a, b), 0));
    CHECK(agrees(operate(OP_SQRT, a, a), sqrt(a), 0));
    CHECK(agrees(operate(OP_FLOOR, a, a), floor(a), 0));
    CHECK(agrees(operate(OP_ROUND, a, a), round(a), 0));
    CHECK(agrees(operate(OP_TO_INTEGER, a, a), fabs(a) < 0x1p63 ? nearbyint(a) : NAN, 0));
    CHECK(agrees(operate(OP_POWER, a, b), pow(a, b), 0x1p-52));
  }
}

TEST(a_power_that_is_a_double_is_exact) {
  for (int base = -30; base <= 30; base++) {
    for (int exponent = 0; exponent <= 10; exponent++) {
      CHECK(operate(OP_POWER, base, exponent) == pow(base, exponent));
    }
    CHECK(operate(OP_POWER, base * base, 0.5) == fabs((double)base));
  }
}

static void add_value(int64_t sums[FIXED_SCATTER_WORDS], double value, uint64_t *carries) {
  static const uint8_t HOW[] = {AGGREGATE_SUM, AGGREGATE_LOW, AGGREGATE_LOW, AGGREGATE_SUM,
                                AGGREGATE_LOW, AGGREGATE_LOW, AGGREGATE_LOW, AGGREGATE_LOW,
                                AGGREGATE_LOW, AGGREGATE_SUM};
  int64_t row[FIXED_SCATTER_WORDS] = {1};
  for (size_t i = 1; i < FIXED_SCATTER_WORDS; i++) {
    row[i] = word_of(value);
    CHECK(fixed_word(&row[i], i - 1));
  }
  *carries += accumulate((struct hash_key){1, 3}, sums, row, HOW, FIXED_SCATTER_WORDS);
}

TEST(a_sum_of_doubles_is_rounded_once_whatever_lay_between) {
  seed = 2;
  for (size_t i = 0; i < ROUNDS / 10; i++) {
    double a = ldexp(round(random_double(53)), -40);
    double b = ldexp(round(random_double(53)), (int)(i % 90) - 90);
    double large = random_double(90);
    int64_t sums[FIXED_SCATTER_WORDS] = {0};
    uint64_t carries = 0;
    add_value(sums, a, &carries);
    add_value(sums, b, &carries);
    CHECK(agrees(double_of(fixed_scatter(sums)), (a - b) * (a - b), 0x1p-51));
    add_value(sums, large, &carries);
    add_value(sums, -large, &carries);
    CHECK(double_of(fixed_total(sums + 1)) == a + b && carries == 0);
  }
}

TEST(a_double_or_a_sum_beyond_the_fixed_range_overflows) {
  CHECK(!fixed_word(&(int64_t){word_of(0x1p95)}, 0) &&
        !fixed_word(&(int64_t){INT64_MIN}, UINT64_MAX));
  int64_t sums[FIXED_SCATTER_WORDS] = {0};
  uint64_t carries = 0;
  add_value(sums, 0x1p94, &carries);
  CHECK(carries == 0);
  add_value(sums, 0x1p94, &carries);
  CHECK(carries != 0);
}

TEST(like_matches_what_fnmatch_does) {
  static const uint8_t IN_PATTERN[] = {'a', 'b', LIKE_ANY_RUN, LIKE_ONE_CHARACTER};
  seed = 3;
  for (size_t round = 0; round < ROUNDS; round++) {
    char text[17] = {0};
    uint64_t words[2] = {SIGN_BIT, SIGN_BIT};
    for (size_t i = 0; i < round % sizeof(text); i++) {
      text[i] = "aab"[next_random(&seed) % 3];
      words[i / 8] ^= (uint64_t)text[i] << (56 - (8 * (i % 8)));
    }
    char glob[8] = {0};
    uint8_t pattern[sizeof(glob)];
    size_t size = round % sizeof(glob);
    for (size_t i = 0; i < size; i++) {
      size_t choice = next_random(&seed) % 4;
      glob[i] = "ab*?"[choice];
      pattern[i] = IN_PATTERN[choice];
    }
    CHECK(like_matches((const int64_t *)words, 2, BYTES(pattern, size)) ==
          (fnmatch(glob, text, 0) == 0));
  }
}
