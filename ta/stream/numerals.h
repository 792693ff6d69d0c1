/* Numbers and times that are written as text. Each function is false for one that does not fit. */
#pragma once

#include "zone.h"

/* The most significant digits in a DOUBLE. */
#define NUMERAL_MAX_DIGITS 100

/* The number times 10^scale, rounded half away from zero. */
MUST_CHECK bool numeral_to_fixed(struct bytes text, uint8_t scale, int64_t *value);

/* The nearest double, ties to even, as a word that orders as the number does. */
MUST_CHECK bool numeral_to_double(struct bytes text, int64_t *word);

/*
 * Milliseconds since the epoch, of ISO 8601 or of a count since the epoch, whose size tells its
 * unit. A time without an offset is in the zone, and probably close to `near`.
 */
MUST_CHECK bool numeral_to_time(struct bytes text, struct zone zone, uint64_t near, int64_t *time);
