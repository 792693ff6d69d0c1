/* RELAY_COMMAND_BATCH: the only code that reads a request from shared memory. */
#pragma once

#include "relay.h"

/*
 * Both buffers are shared memory, which the host can change during the call. `response_size` is the
 * capacity, and then the size that was written or, after TEE_ERROR_SHORT_BUFFER, is needed.
 */
MUST_CHECK TEE_Result batch_run(struct relay *relay, struct bytes request, uint8_t *response,
                                size_t *response_size);
