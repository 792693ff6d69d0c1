#include "keyed_operation.h"

TEE_Result keyed_operation(TEE_OperationHandle *operation, uint32_t algorithm, uint32_t mode,
                           const struct key_material *key) {
  *operation = TEE_HANDLE_NULL;
  TRY(TEE_AllocateOperation(operation, algorithm, mode, key->bits));
  TEE_ObjectHandle object = TEE_HANDLE_NULL;
  TRY(TEE_AllocateTransientObject(key->type, key->bits, &object));
  TEE_Result result = TEE_PopulateTransientObject(object, key->attributes, key->attribute_count);
  if (result == TEE_SUCCESS) {
    result = TEE_SetOperationKey(*operation, object);
  }
  TEE_ResetTransientObject(object);
  TEE_FreeTransientObject(object);
  return result;
}

void keyed_operation_free(TEE_OperationHandle operation) {
  if (operation != TEE_HANDLE_NULL) {
    (void)TEE_SetOperationKey(operation, TEE_HANDLE_NULL); /* Clearing a key cannot fail. */
    TEE_FreeOperation(operation);
  }
}
