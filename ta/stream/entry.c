/* The stream TA's GlobalPlatform entry points. */
#include "build.h"
#include "parameters.h"
#include "self_test.h"
#include "worker.h"

TEE_Result TA_CreateEntryPoint(void) {
  return self_test();
}

void TA_DestroyEntryPoint(void) {
}

TEE_Result TA_OpenSessionEntryPoint(uint32_t types, TEE_Param params[TEE_NUM_PARAMS],
                                    void **session) {
  if (!is_one_input(types, params) || params[0].memref.size != ED25519_KEY_SIZE) {
    return TEE_ERROR_BAD_PARAMETERS;
  }
  struct worker *worker = NULL;
  TEE_Result result = worker_create(params[0].memref.buffer, &worker);
  *session = worker;
  return result;
}

void TA_CloseSessionEntryPoint(void *session) {
  worker_destroy(session);
}

static TEE_Result describe(struct worker *worker, TEE_Param params[TEE_NUM_PARAMS]) {
  uint8_t wrapped[WRAPPED_IDENTITY_SIZE];
  if (params[0].memref.size != sizeof(wrapped) || params[1].memref.size < TA_DESCRIPTION_SIZE) {
    return TEE_ERROR_BAD_PARAMETERS;
  }
  TEE_MemMove(wrapped, params[0].memref.buffer, sizeof(wrapped));
  struct writer answer = writer_of(params[1].memref.buffer, TA_DESCRIPTION_SIZE);
  struct ed25519_key_pair identity;
  TEE_Result result = identity_unwrap(&worker->sealing, &worker->aead, wrapped, &identity);
  if (result == TEE_SUCCESS) {
    write_description(&answer, ROLE_STREAM, identity.public_key);
  }
  wipe(&identity, sizeof(identity));
  params[1].memref.size = answer.size;
  return result;
}

TEE_Result TA_InvokeCommandEntryPoint(void *session, uint32_t command, uint32_t types,
                                      TEE_Param params[TEE_NUM_PARAMS]) {
  if (command != STREAM_COMMAND_CALL && command != STREAM_COMMAND_DESCRIBE) {
    return TEE_ERROR_NOT_SUPPORTED;
  }
  if (!is_input_and_output(types, params)) {
    return TEE_ERROR_BAD_PARAMETERS;
  }
  if (command == STREAM_COMMAND_DESCRIBE) {
    return describe(session, params);
  }
  return worker_call(session, BYTES(params[0].memref.buffer, params[0].memref.size),
                     params[1].memref.buffer, &params[1].memref.size);
}
