#include "trusted_clock.h"

static uint64_t monotonic_ms(void) {
  TEE_Time time;
  TEE_GetSystemTime(&time);
  return ((uint64_t)time.seconds * 1000) + time.millis;
}

void trusted_clock_challenge(struct trusted_clock *clock) {
  clock->nonce_made_at = monotonic_ms();
  TEE_GenerateRandom(clock->nonce, sizeof(clock->nonce));
  clock->nonce_is_pending = true;
}

TEE_Result trusted_clock_set(struct trusted_clock *clock, struct trust_root *root,
                             struct bytes answer) {
  struct reader reader = reader_of_object(answer, 'T');
  struct certificate certificate = read_certificate(&reader);
  struct bytes nonce = read_bytes(&reader, TIME_NONCE_SIZE);
  uint64_t time = read_u63(&reader);
  struct signature signature = read_signature(&reader);
  if (!reader_finish(&reader)) {
    return TEE_ERROR_BAD_FORMAT;
  }
  TRY(trust_root_verify(root, &certificate, time, &signature));
  if (!clock->nonce_is_pending || !bytes_equal(nonce, ARRAY_BYTES(clock->nonce)) ||
      monotonic_ms() - clock->nonce_made_at > TIME_NONCE_LIFETIME_MS) {
    return TEE_ERROR_BAD_STATE;
  }
  /* Counting from the question, not the answer, means that a delay can only put the clock ahead. */
  *clock = (struct trusted_clock){
      .is_set = true, .signed_time = time, .signed_time_asked_at = clock->nonce_made_at};
  return TEE_SUCCESS;
}

bool trusted_clock_now(const struct trusted_clock *clock, uint64_t *now) {
  uint64_t monotonic = monotonic_ms();
  if (!clock->is_set || monotonic < clock->signed_time_asked_at) {
    return false;
  }
  *now = clock->signed_time + (monotonic - clock->signed_time_asked_at);
  return true;
}
