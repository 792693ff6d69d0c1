/* The stream TA's GlobalPlatform entry points. */
#include "self_test.h"
#include "worker.h"

/* A client may pass a null reference with any size. */
static bool is_backed(const TEE_Param *param) {
  return param->memref.buffer != NULL || param->memref.size == 0;
}

TEE_Result TA_CreateEntryPoint(void) {
  return self_test();
}

void TA_DestroyEntryPoint(void) {
}

TEE_Result TA_OpenSessionEntryPoint(uint32_t types, TEE_Param params[TEE_NUM_PARAMS],
                                    void **session) {
  if (types != TEE_PARAM_TYPES(TEE_PARAM_TYPE_MEMREF_INPUT, TEE_PARAM_TYPE_NONE,
                               TEE_PARAM_TYPE_NONE, TEE_PARAM_TYPE_NONE) ||
      !is_backed(&params[0]) || params[0].memref.size != ED25519_KEY_SIZE) {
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

TEE_Result TA_InvokeCommandEntryPoint(void *session, uint32_t command, uint32_t types,
                                      TEE_Param params[TEE_NUM_PARAMS]) {
  if (command != STREAM_COMMAND_CALL) {
    return TEE_ERROR_NOT_SUPPORTED;
  }
  if (types != TEE_PARAM_TYPES(TEE_PARAM_TYPE_MEMREF_INPUT, TEE_PARAM_TYPE_MEMREF_OUTPUT,
                               TEE_PARAM_TYPE_NONE, TEE_PARAM_TYPE_NONE) ||
      !is_backed(&params[0]) || !is_backed(&params[1])) {
    return TEE_ERROR_BAD_PARAMETERS;
  }
  return worker_call(session, BYTES(params[0].memref.buffer, params[0].memref.size),
                     params[1].memref.buffer, &params[1].memref.size);
}
