/* The shapes of GlobalPlatform parameters that the TAs' entry points take. */
#pragma once

#include <stdbool.h>
#include <tee_internal_api.h>

/* A client may pass a null reference with any size. */
static inline bool is_backed(const TEE_Param *param) {
  return param->memref.buffer != NULL || param->memref.size == 0;
}

static inline bool is_one_input(uint32_t types, const TEE_Param params[TEE_NUM_PARAMS]) {
  return types == TEE_PARAM_TYPES(TEE_PARAM_TYPE_MEMREF_INPUT, TEE_PARAM_TYPE_NONE,
                                  TEE_PARAM_TYPE_NONE, TEE_PARAM_TYPE_NONE) &&
         is_backed(&params[0]);
}

static inline bool is_input_and_output(uint32_t types, const TEE_Param params[TEE_NUM_PARAMS]) {
  return types == TEE_PARAM_TYPES(TEE_PARAM_TYPE_MEMREF_INPUT, TEE_PARAM_TYPE_MEMREF_OUTPUT,
                                  TEE_PARAM_TYPE_NONE, TEE_PARAM_TYPE_NONE) &&
         is_backed(&params[0]) && is_backed(&params[1]);
}
