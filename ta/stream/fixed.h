/*
 * Doubles as integers of several words, lowest first, whose sums are exact and so do not depend on
 * their order. A value has 96 bits after its point, and its square twice as many.
 */
#pragma once

#include "words.h"

#define FIXED_VALUE_WORDS 3
#define FIXED_SQUARE_WORDS 6
/* A count, a sum and a sum of squares. */
#define FIXED_SCATTER_WORDS (1 + FIXED_VALUE_WORDS + FIXED_SQUARE_WORDS)

/* Replaces a double with one of the words of its value and then its square. False if too large. */
MUST_CHECK bool fixed_word(int64_t *word, uint64_t index);

/* The double that is nearest to a value. */
int64_t fixed_total(const int64_t value[FIXED_VALUE_WORDS]);

/* The count times the sum of squares, less the square of the sum. It is rounded only at the end. */
int64_t fixed_scatter(const int64_t sums[FIXED_SCATTER_WORDS]);
