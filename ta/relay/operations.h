/*
 * The relay's operations. `body` is a private copy. `answer` is shared memory: an operation writes
 * there only what may leave the TEE, and only once every check has passed.
 */
#pragma once

#include "relay.h"
#include "writer.h"

typedef enum relay_status relay_handler(struct relay *relay, struct bytes body,
                                        struct writer *answer);

/* control.c */
relay_handler relay_identity;
relay_handler relay_time_nonce;
relay_handler relay_time_set;
relay_handler relay_hello;
relay_handler relay_forget;
relay_handler relay_save;
relay_handler relay_load;

/* endorsement.c */
relay_handler relay_endorse;

/* messages.c */
relay_handler relay_in;
relay_handler relay_out;

static inline enum relay_status status_of(TEE_Result result) {
  switch (result) {
    case TEE_SUCCESS:
      return RELAY_OK;
    case TEE_ERROR_BAD_FORMAT:
      return RELAY_MALFORMED;
    case TEE_ERROR_SIGNATURE_INVALID:
      return RELAY_BAD_SIGNATURE;
    case TEE_ERROR_MAC_INVALID:
      return RELAY_NOT_AUTHENTIC;
    case TEE_ERROR_OUT_OF_MEMORY:
      return RELAY_NO_SPACE;
    default:
      return RELAY_INTERNAL;
  }
}
