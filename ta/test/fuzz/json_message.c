/* Input: a message's payload, for a stream that has a column of each type. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "json.h"
#include "loaders.h"
#include "numerals.h"
#include "target.h"

/* Index 0 is a message that is read, and 1 an event that fits. */
bool fuzz_genuinely_passed[FUZZ_OPERATIONS];
const unsigned fuzz_must_pass = 3;

#define OR_NULL(type) ((type) | COLUMN_NULLABLE)

/* clang-format off */
static const uint8_t COLUMNS[] = {
    1, 'i', OR_NULL(TYPE_INT), 0,
    1, 'l', OR_NULL(TYPE_BIGINT), 0,
    1, 'd', OR_NULL(TYPE_DECIMAL_WITH_DIGITS), 3, 9,
    1, 'f', OR_NULL(TYPE_DOUBLE), 0,
    1, 's', OR_NULL(TYPE_VARCHAR), 12,
    1, 'w', OR_NULL(TYPE_VARCHAR), 0,
    1, 'b', OR_NULL(TYPE_BOOLEAN) | COLUMN_HAS_PATH, 0, 0, 6, 1, 'p', 1, '1', 1, 'b',
};
/* An hour ahead, and two from 2004 on. */
static const uint8_t PERIODS[] = {
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0x36, 0xEE, 0x80,
    0, 0, 1, 0, 0, 0, 0, 0, 0, 0x6D, 0xDD, 0x00,
};
/* clang-format on */
#define WIDTH 46

static void compare_with_library(struct bytes number) {
  char *text = strndup((const char *)number.data, number.size);
  FUZZ_REQUIRE(text != NULL);
  double expected = fabs(strtod(text, NULL));
  free(text);
  int64_t word = 0;
  if (numeral_to_double(number, &word)) {
    uint64_t size = word < 0 ? ~(uint64_t)word : (uint64_t)word;
    uint64_t bits = 0;
    TEE_MemMove(&bits, &expected, sizeof(bits));
    FUZZ_REQUIRE(size == bits);
  } else {
    FUZZ_REQUIRE(isinf(expected) || number.size > NUMERAL_MAX_DIGITS);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static struct manifest manifest;
  manifest.streams[0] = (struct stream){
      .time_column = TEXT_BYTES("t"), .zone = {PERIODS, 2}, .columns = ARRAY_BYTES(COLUMNS)};
  manifest.nodes[0].width = WIDTH;
  const struct batch batch = {
      .form = BATCH_JSON, .made_at = 1700000000000, .rest = BYTES(data, size)};

  struct bytes value;
  if (json_parse(batch.rest, &value) && json_kind_of(value) == JSON_NUMBER) {
    compare_with_library(value);
  }
  struct survey survey;
  if (!json_survey(&manifest, 0, &batch, &survey) || survey.count == 0) {
    return 0;
  }
  struct uarray rows = {.rows = (uint32_t)survey.count, .width = 1 + WIDTH};
  rows.words = malloc(words_in(&rows) * sizeof(int64_t));
  FUZZ_REQUIRE(rows.words != NULL);
  /* A row that counts must not keep a word of what the arena held before. */
  TEE_MemFill(rows.words, 0x55, words_in(&rows) * sizeof(int64_t));
  json_load(&manifest, 0, &batch, &survey, &rows);
  fuzz_genuinely_passed[0] = true;
  for (size_t i = 0; i < rows.rows; i++) {
    const int64_t *row = row_of(&rows, i);
    static const uint8_t NULL_WORDS[] = {1, 3, 5, 7, 9, 12, 45};
    for (size_t flag = 0; row[0] != NO_TIME && flag < COUNT_OF(NULL_WORDS); flag++) {
      FUZZ_REQUIRE(row[0] >= 0 && (uint64_t)row[NULL_WORDS[flag]] <= 1);
      FUZZ_REQUIRE(row[2] >= INT32_MIN && row[2] <= INT32_MAX && (uint64_t)row[WIDTH] <= 1);
      fuzz_genuinely_passed[1] = true;
    }
  }
  free(rows.words);
  return 0;
}
