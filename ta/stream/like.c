#include "like.h"

struct text {
  const int64_t *words;
  size_t count;
};

/* 0 from the text's end on. */
static uint8_t byte_at(struct text text, size_t place) {
  if (place / 8 >= text.count) {
    return 0;
  }
  return (uint8_t)(((uint64_t)text.words[place / 8] ^ SIGN_BIT) >> (56 - (8 * (place % 8))));
}

static size_t after_character(struct text text, size_t start) {
  size_t end = start + 1;
  while ((byte_at(text, end) & 0xC0U) == 0x80U) {
    end++;
  }
  return end;
}

/* On a mismatch only the last run need grow, since it can take whatever an earlier one could. */
bool like_matches(const int64_t *text, size_t words, struct bytes pattern) {
  const struct text whole = {text, words};
  size_t next = 0;
  size_t after_run = 0; /* In the pattern, or 0 before its first run. */
  size_t run_end = 0;
  for (size_t place = 0; byte_at(whole, place) != 0;) {
    uint8_t wanted = next < pattern.size ? pattern.data[next] : 0;
    next++;
    if (wanted == LIKE_ANY_RUN) {
      after_run = next;
      run_end = place;
    } else if (wanted == LIKE_ONE_CHARACTER) {
      place = after_character(whole, place);
    } else if (wanted == byte_at(whole, place)) {
      place++;
    } else if (after_run > 0) {
      next = after_run;
      place = run_end = after_character(whole, run_end);
    } else {
      return false;
    }
  }
  while (next < pattern.size && pattern.data[next] == LIKE_ANY_RUN) {
    next++;
  }
  return next == pattern.size;
}
