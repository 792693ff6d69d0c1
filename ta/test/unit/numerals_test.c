/* Numbers and times in text, against the C library's reading of them. */
#include "numerals.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "harness.h"
#include "seeded.h"

#define ROUNDS 20000

static void check_double(const char *text) {
  note_case(text);
  double expected = strtod(text, NULL) + 0.0;
  int64_t word = 0;
  bool fits = numeral_to_double(BYTES((const uint8_t *)text, strlen(text)), &word);
  int64_t bits = 0;
  TEE_MemMove(&bits, &expected, sizeof(bits));
  CHECK(fits == !isinf(expected));
  CHECK(!fits || word == (bits < 0 ? (int64_t)((uint64_t)bits ^ (uint64_t)INT64_MAX) : bits));
}

TEST(a_double_is_the_nearest_at_the_edges) {
  static const char *const EDGES[] = {"0",
                                      "-0.0",
                                      "0e999999999999",
                                      "1e-999999999999",
                                      "1e999999999999",
                                      "97.30000305175781",
                                      "9007199254740993",
                                      "9007199254740995",
                                      "9007199254740993.0000000000000000000000000001",
                                      "1.7976931348623157e308",
                                      "1.7976931348623158e308",
                                      "1.7976931348623159e308",
                                      "9.9e308",
                                      "1e309",
                                      "2.2250738585072011e-308",
                                      "2.2250738585072014e-308",
                                      "4.9e-324",
                                      "2.4703282292062327e-324",
                                      "2.4703282292062328e-324",
                                      "1e-324",
                                      "9.9e-325",
                                      "1e23",
                                      "-1e-5",
                                      "+.5",
                                      "5.",
                                      ("1.234567890123456789012345678901234567890123456789"
                                       "012345678901234567890123456789012345678901234567891e-324")};
  for (size_t i = 0; i < COUNT_OF(EDGES); i++) {
    check_double(EDGES[i]);
  }
}

TEST(a_double_is_the_nearest_whatever_its_digits_and_exponent) {
  uint64_t seed = 1;
  for (size_t round = 0; round < ROUNDS; round++) {
    char text[NUMERAL_MAX_DIGITS + 16] = "-";
    size_t size = 2 + (next_random(&seed) % (round % 4 == 0 ? NUMERAL_MAX_DIGITS : 20));
    for (size_t i = 1; i < size; i++) {
      text[i] = (char)('0' + (next_random(&seed) % 10));
    }
    int exponent =
        (int)(next_random(&seed) % (round % 2 == 0 ? 800 : 40)) - (round % 2 == 0 ? 450 : 25);
    CHECK(snprintf(text + size, sizeof(text) - size, "e%d", exponent) > 0);
    check_double(text + (round % 3 == 0));
  }
}

TEST(a_fixed_point_number_rounds_half_away_from_zero) {
  static const struct {
    const char *text;
    uint8_t scale;
    int64_t value;
  } CASES[] = {{"72", 0, 72},
               {"72.5", 0, 73},
               {"-72.5", 0, -73},
               {"72.4999999999999999999999", 0, 72},
               {"7.2e1", 2, 7200},
               {"0.005", 2, 1},
               {"0.0005", 2, 0},
               {"0e99", 18, 0},
               {"75.12345678901234", 6, 75123457},
               {"9223372036854775807", 0, INT64_MAX},
               {"-9223372036854775808", 0, INT64_MIN}};
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    note_case(CASES[i].text);
    int64_t value = 1;
    CHECK(numeral_to_fixed(test_text(CASES[i].text), CASES[i].scale, &value) &&
          value == CASES[i].value);
  }
  static const char *const REFUSED[] = {"",   "-",   ".",   "e1",   "1e",
                                        "1 ", "0x1", "NaN", "1e19", "9223372036854775807.5"};
  for (size_t i = 0; i < COUNT_OF(REFUSED); i++) {
    note_case(REFUSED[i]);
    int64_t value = 0;
    CHECK(!numeral_to_fixed(test_text(REFUSED[i]), 0, &value));
  }
}

TEST(any_day_and_second_reads_as_the_library_writes_it) {
  uint64_t seed = 2;
  for (size_t round = 0; round < ROUNDS; round++) {
    time_t seconds = (time_t)(next_random(&seed) % 253402300800);
    struct tm fields;
    char text[32];
    size_t size = strftime(text, sizeof(text), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&seconds, &fields));
    int64_t time = 0;
    CHECK(numeral_to_time(BYTES((const uint8_t *)text, size), UTC, 0, &time) &&
          time == seconds * 1000);
  }
}

TEST(one_time_reads_alike_in_each_of_its_forms) {
  static const char *const FORMS[] = {"2024-08-04T11:10:48.276Z",
                                      "2024-08-04 11:10:48.276999999",
                                      "2024-08-04t13:10:48.276+02:00",
                                      "2024-08-04 05:40:48.276 -0530",
                                      "2024-08-04T13:10:48.276+02",
                                      "1722769848.2769",
                                      "1722769848276",
                                      "1722769848276999",
                                      "1722769848276999999",
                                      "1.722769848276e9"};
  for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
    note_case(FORMS[i]);
    int64_t time = 0;
    CHECK(numeral_to_time(test_text(FORMS[i]), UTC, 0, &time) && time == 1722769848276);
  }
  static const char *const REFUSED[] = {"20120905",
                                        "2023-02-29",
                                        "2024-13-01",
                                        "2024-08-04T",
                                        "2024-08-04T24:00",
                                        "2024-08-04T11:10+2",
                                        "2024-08-04T11:10+02:",
                                        "2024-08-04T11:10Z ",
                                        "04/08/2024",
                                        "-1"};
  for (size_t i = 0; i < COUNT_OF(REFUSED); i++) {
    note_case(REFUSED[i]);
    int64_t time = 0;
    CHECK(!numeral_to_time(test_text(REFUSED[i]), UTC, 0, &time));
  }
}
