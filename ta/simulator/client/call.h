/* One call to a TA instance: a TEEC_Operation turned into a frame, and the answer turned back. */
#pragma once

#include "channel.h"
#include "tee_client_api.h"

struct call {
  struct frame frame;
  void *buffers[CHANNEL_PARAMS];
  size_t *sizes[CHANNEL_PARAMS]; /* Where the caller looks for each output's size. */
  const TEEC_SharedMemory *parents[CHANNEL_PARAMS];
  TEEC_Operation *operation;
};

/* Checks the operation, which may be NULL, as libteec and the TEE do before a TA runs. */
TEEC_Result call_prepare(struct call *call, uint32_t command, TEEC_Operation *operation);

/* Each is false if the instance is gone or breaks the protocol. */

/* `mapped` has the id of the block that the instance has mapped for each parameter. */
bool call_send(struct call *call, int channel, uint64_t mapped[CHANNEL_PARAMS]);

/* Takes the outputs that go with the instance's answer. */
bool call_finish(struct call *call, int channel, const struct frame *answer);
