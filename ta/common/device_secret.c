#include "device_secret.h"

#include <pta_system.h>

#define LABEL_MAX_SIZE 64

TEE_Result device_secret_derive(struct bytes label, uint8_t secret[DEVICE_SECRET_SIZE]) {
  /* A memory reference is not const, so the label is copied. */
  uint8_t label_copy[LABEL_MAX_SIZE];
  if (label.size > sizeof(label_copy)) {
    return TEE_ERROR_BAD_PARAMETERS;
  }
  TEE_MemMove(label_copy, label.data, label.size);
  TEE_Param params[TEE_NUM_PARAMS] = {{.memref = {label_copy, label.size}},
                                      {.memref = {secret, DEVICE_SECRET_SIZE}}};
  uint32_t types = TEE_PARAM_TYPES(TEE_PARAM_TYPE_MEMREF_INPUT, TEE_PARAM_TYPE_MEMREF_OUTPUT,
                                   TEE_PARAM_TYPE_NONE, TEE_PARAM_TYPE_NONE);

  static const TEE_UUID SYSTEM_PTA = PTA_SYSTEM_UUID;
  TEE_TASessionHandle session = TEE_HANDLE_NULL;
  TRY(TEE_OpenTASession(&SYSTEM_PTA, TEE_TIMEOUT_INFINITE, 0, NULL, &session, NULL));
  TEE_Result result = TEE_InvokeTACommand(session, TEE_TIMEOUT_INFINITE,
                                          PTA_SYSTEM_DERIVE_TA_UNIQUE_KEY, types, params, NULL);
  TEE_CloseTASession(session);
  return result;
}
