/* Giving a key to a GlobalPlatform operation, which takes it only through a transient object. */
#pragma once

#include "bytes.h"

struct key_material {
  uint32_t type;
  uint32_t bits;
  const TEE_Attribute *attributes;
  uint32_t attribute_count;
};

/* The caller passes `operation` to keyed_operation_free(), whatever the result. */
MUST_CHECK TEE_Result keyed_operation(TEE_OperationHandle *operation, uint32_t algorithm,
                                      uint32_t mode, const struct key_material *key);

/* Wipes the key and frees the operation, which may be TEE_HANDLE_NULL. */
void keyed_operation_free(TEE_OperationHandle operation);
