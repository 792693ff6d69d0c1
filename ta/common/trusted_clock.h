/* The authorization server's time, carried forward by the TEE's monotonic clock. */
#pragma once

#include "certificate.h"

#define TIME_NONCE_SIZE 32
/* Bounds how far ahead the host can put the clock by delaying an answer. */
#define TIME_NONCE_LIFETIME_MS 60000

/* Zeroed, it has no time and no pending nonce. */
struct trusted_clock {
  bool nonce_is_pending;
  uint8_t nonce[TIME_NONCE_SIZE];
  uint64_t nonce_made_at; /* Monotonic. */

  bool is_set;
  uint64_t signed_time;
  uint64_t signed_time_asked_at; /* Monotonic. */
};

/* Makes a nonce in `clock->nonce`, in place of any unanswered one. */
void trusted_clock_challenge(struct trusted_clock *clock);

/*
 * Takes a time answer. One that fails changes nothing.
 *
 * TEE_ERROR_BAD_FORMAT         it is malformed
 * TEE_ERROR_SIGNATURE_INVALID  the root does not stand behind it
 * TEE_ERROR_BAD_STATE          it is not for the pending nonce, or comes too late
 */
MUST_CHECK TEE_Result trusted_clock_set(struct trusted_clock *clock, struct trust_root *root,
                                        struct bytes answer);

/* False until the first answer. */
MUST_CHECK bool trusted_clock_now(const struct trusted_clock *clock, uint64_t *now);
