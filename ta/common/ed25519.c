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

static TEE_Result export_half(TEE_ObjectHandle pair, uint32_t id, uint8_t half[ED25519_KEY_SIZE]) {
  size_t size = ED25519_KEY_SIZE;
  TRY(TEE_GetObjectBufferAttribute(pair, id, half, &size));
  return size == ED25519_KEY_SIZE ? TEE_SUCCESS : TEE_ERROR_GENERIC;
}

TEE_Result ed25519_generate(struct ed25519_key_pair *pair) {
  TEE_ObjectHandle object = TEE_HANDLE_NULL;
  TRY(TEE_AllocateTransientObject(TEE_TYPE_ED25519_KEYPAIR, 256, &object));
  TEE_Result result = TEE_GenerateKey(object, 256, NULL, 0);
  if (result == TEE_SUCCESS) {
    result = export_half(object, TEE_ATTR_ED25519_PUBLIC_VALUE, pair->public_key);
  }
  if (result == TEE_SUCCESS) {
    result = export_half(object, TEE_ATTR_ED25519_PRIVATE_VALUE, pair->private_key);
  }
  TEE_ResetTransientObject(object);
  TEE_FreeTransientObject(object);
  return result;
}

TEE_Result ed25519_sign(const struct ed25519_key_pair *pair, struct bytes message,
                        uint8_t signature[ED25519_SIGNATURE_SIZE]) {
  TEE_Attribute halves[2];
  TEE_InitRefAttribute(&halves[0], TEE_ATTR_ED25519_PRIVATE_VALUE, pair->private_key,
                       ED25519_KEY_SIZE);
  TEE_InitRefAttribute(&halves[1], TEE_ATTR_ED25519_PUBLIC_VALUE, pair->public_key,
                       ED25519_KEY_SIZE);
  const struct key_material material = {TEE_TYPE_ED25519_KEYPAIR, 256, halves, 2};
  TEE_OperationHandle operation = TEE_HANDLE_NULL;
  TEE_Result result = keyed_operation(&operation, TEE_ALG_ED25519, TEE_MODE_SIGN, &material);
  if (result == TEE_SUCCESS) {
    size_t size = ED25519_SIGNATURE_SIZE;
    result =
        TEE_AsymmetricSignDigest(operation, NULL, 0, message.data, message.size, signature, &size);
  }
  keyed_operation_free(operation);
  return result;
}
