/* A relay with the vectors' identity, called through its command as a host would. */
#pragma once

#include "relay.h"

struct outcome {
  enum relay_status status;
  struct bytes answer;
  struct bytes shared; /* All of the response buffer, written or not. */
};

struct trust_root vector_root(void);
struct bytes join(struct bytes first, struct bytes second);
struct bytes with_topic(const char *topic, struct bytes envelope);

/* Has neither the time nor a key. */
struct relay *new_relay(void);

/* Makes the vectors' nonce the pending one. */
void expect_vector_nonce(struct trusted_clock *clock);

/* Its time is VECTOR_TIME, and the vectors' hello is loaded. */
struct relay *ready_relay(void);

/* Moves the monotonic clock so that the relay's time is `time`. */
void move_time_to(const struct relay *relay, uint64_t time);

struct outcome operate(struct relay *relay, enum relay_operation code, struct bytes body);

/* The bodies that relay the vectors' message. */
struct bytes in_body(void);
struct bytes out_body(void);
