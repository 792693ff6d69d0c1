/* SQL's LIKE, on a text that lies in a row's words. */
#pragma once

#include "words.h"

#define LIKE_MAX_PATTERN_SIZE 256

/* The wildcards of a pattern, which are no bytes of UTF-8. Any other byte stands for itself. */
#define LIKE_ANY_RUN 0xFF
#define LIKE_ONE_CHARACTER 0xFE

/* Takes at most the text's size times the pattern's steps. */
MUST_CHECK bool like_matches(const int64_t *text, size_t words, struct bytes pattern);
