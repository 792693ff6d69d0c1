#include "ed25519.h"

#include "curve25519_checks.h"
#include "keyed_operation.h"

TEE_Result ed25519_verify(const uint8_t key[ED25519_KEY_SIZE], struct bytes message,
                          const uint8_t signature[ED25519_SIGNATURE_SIZE]) {
  if (!ed25519_key_is_valid(key) || !ed25519_scalar_is_canonical(signature + CURVE25519_SIZE)) {
    return TEE_ERROR_SIGNATURE_INVALID;
  }
  TEE_Attribute public_value;
  TEE_InitRefAttribute(&public_value, TEE_ATTR_ED25519_PUBLIC_VALUE, key, ED25519_KEY_SIZE);
  const struct key_material material = {TEE_TYPE_ED25519_PUBLIC_KEY, 256, &public_value, 1};
  TEE_OperationHandle operation = TEE_HANDLE_NULL;
  TEE_Result result = keyed_operation(&operation, TEE_ALG_ED25519, TEE_MODE_VERIFY, &material);
  if (result == TEE_SUCCESS) {
    /* OP-TEE refuses a null pointer even for an empty message. */
    const uint8_t *data = message.size > 0 ? message.data : key;
    result = TEE_AsymmetricVerifyDigest(operation, NULL, 0, data, message.size, signature,
                                        ED25519_SIGNATURE_SIZE);
  }
  keyed_operation_free(operation);
  return result;
}
