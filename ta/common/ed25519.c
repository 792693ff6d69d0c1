#include "ed25519.h"

#include "curve25519_checks.h"
#include "keyed_operation.h"

struct signature read_signature(struct reader *reader) {
  struct signature signature = {.message = reader_since(reader, 0)};
  signature.value = read_bytes(reader, ED25519_SIGNATURE_SIZE).data;
  return signature;
}

TEE_Result ed25519_verify(const uint8_t key[ED25519_KEY_SIZE], const struct signature *signature) {
  if (!ed25519_key_is_valid(key) ||
      !ed25519_scalar_is_canonical(signature->value + CURVE25519_SIZE)) {
    return TEE_ERROR_SIGNATURE_INVALID;
  }
  TEE_Attribute public_value;
  TEE_InitRefAttribute(&public_value, TEE_ATTR_ED25519_PUBLIC_VALUE, key, ED25519_KEY_SIZE);
  const struct key_material material = {TEE_TYPE_ED25519_PUBLIC_KEY, 256, &public_value, 1};
  TEE_OperationHandle operation = TEE_HANDLE_NULL;
  TEE_Result result = keyed_operation(&operation, TEE_ALG_ED25519, TEE_MODE_VERIFY, &material);
  if (result == TEE_SUCCESS) {
    /* OP-TEE refuses a null pointer even for an empty message. */
    const uint8_t *message = signature->message.size > 0 ? signature->message.data : key;
    result = TEE_AsymmetricVerifyDigest(operation, NULL, 0, message, signature->message.size,
                                        signature->value, ED25519_SIGNATURE_SIZE);
  }
  keyed_operation_free(operation);
  return result;
}
