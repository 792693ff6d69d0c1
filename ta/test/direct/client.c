/*
 * The client API as plain calls into a TA that is linked beside it. It isolates nothing, and is
 * only the benchmarks' yardstick for what a TEE costs. It takes the calls that the JNI library
 * makes.
 */
#include <stdlib.h>
#include <tee_client_api.h>
#include <tee_internal_api.h>

#include "runtime/runtime.h"

#define EXPORTED __attribute__((visibility("default")))

EXPORTED TEEC_Result TEEC_InitializeContext(const char *name, TEEC_Context *context) {
  (void)name;
  *context = (TEEC_Context){0};
  runtime_raised_heap = SIZE_MAX;
  return TA_CreateEntryPoint();
}

EXPORTED void TEEC_FinalizeContext(TEEC_Context *context) {
  (void)context;
  TA_DestroyEntryPoint();
}

EXPORTED TEEC_Result TEEC_AllocateSharedMemory(TEEC_Context *context, TEEC_SharedMemory *memory) {
  (void)context;
  memory->buffer = calloc(1, memory->size);
  return memory->buffer != NULL ? TEEC_SUCCESS : TEEC_ERROR_OUT_OF_MEMORY;
}

EXPORTED void TEEC_ReleaseSharedMemory(TEEC_SharedMemory *memory) {
  free(memory->buffer);
}

EXPORTED TEEC_Result TEEC_OpenSession(TEEC_Context *context, TEEC_Session *session,
                                      const TEEC_UUID *ta, uint32_t login, const void *login_data,
                                      TEEC_Operation *operation, uint32_t *origin) {
  (void)context;
  (void)ta;
  (void)login;
  (void)login_data;
  *origin = TEEC_ORIGIN_TRUSTED_APP;
  TEE_Param params[TEE_NUM_PARAMS] = {
      {.memref = {operation->params[0].tmpref.buffer, operation->params[0].tmpref.size}}};
  return TA_OpenSessionEntryPoint(TEE_PARAM_TYPES(TEE_PARAM_TYPE_MEMREF_INPUT, TEE_PARAM_TYPE_NONE,
                                                  TEE_PARAM_TYPE_NONE, TEE_PARAM_TYPE_NONE),
                                  params, &session->imp[0]);
}

EXPORTED TEEC_Result TEEC_InvokeCommand(TEEC_Session *session, uint32_t command,
                                        TEEC_Operation *operation, uint32_t *origin) {
  *origin = TEEC_ORIGIN_TRUSTED_APP;
  TEE_Param params[TEE_NUM_PARAMS] = {0};
  for (size_t i = 0; i < 2; i++) {
    params[i].memref.buffer = operation->params[i].memref.parent->buffer;
    params[i].memref.size = operation->params[i].memref.size;
  }
  TEE_Result result = TA_InvokeCommandEntryPoint(
      session->imp[0], command,
      TEE_PARAM_TYPES(TEE_PARAM_TYPE_MEMREF_INPUT, TEE_PARAM_TYPE_MEMREF_OUTPUT,
                      TEE_PARAM_TYPE_NONE, TEE_PARAM_TYPE_NONE),
      params);
  operation->params[1].memref.size = params[1].memref.size;
  return result;
}

EXPORTED void TEEC_CloseSession(TEEC_Session *session) {
  TA_CloseSessionEntryPoint(session->imp[0]);
}
