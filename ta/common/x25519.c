#include "x25519.h"

#include "curve25519_checks.h"
#include "keyed_operation.h"

#define KEY_BITS 256

static TEE_Result derive(TEE_OperationHandle operation, const uint8_t peer[X25519_SIZE],
                         uint8_t shared[X25519_SIZE]) {
  TEE_ObjectHandle secret = TEE_HANDLE_NULL;
  TRY(TEE_AllocateTransientObject(TEE_TYPE_GENERIC_SECRET, KEY_BITS, &secret));
  TEE_Attribute public_value;
  TEE_InitRefAttribute(&public_value, TEE_ATTR_X25519_PUBLIC_VALUE, peer, X25519_SIZE);
  TEE_DeriveKey(operation, &public_value, 1, secret);
  size_t size = X25519_SIZE;
  TEE_Result result = TEE_GetObjectBufferAttribute(secret, TEE_ATTR_SECRET_VALUE, shared, &size);
  TEE_ResetTransientObject(secret);
  TEE_FreeTransientObject(secret);
  return result == TEE_SUCCESS && size != X25519_SIZE ? TEE_ERROR_GENERIC : result;
}

TEE_Result x25519_agree(const struct x25519_key_pair *pair, const uint8_t peer[X25519_SIZE],
                        uint8_t shared[X25519_SIZE]) {
  /* TEE_DeriveKey has no result: it panics on the all-zero output, so the input is checked. */
  if (x25519_key_has_low_order(peer)) {
    return TEE_ERROR_SECURITY;
  }
  TEE_Attribute halves[2];
  TEE_InitRefAttribute(&halves[0], TEE_ATTR_X25519_PRIVATE_VALUE, pair->private_key, X25519_SIZE);
  TEE_InitRefAttribute(&halves[1], TEE_ATTR_X25519_PUBLIC_VALUE, pair->public_key, X25519_SIZE);
  const struct key_material material = {TEE_TYPE_X25519_KEYPAIR, KEY_BITS, halves, 2};
  TEE_OperationHandle operation = TEE_HANDLE_NULL;
  TEE_Result result = keyed_operation(&operation, TEE_ALG_X25519, TEE_MODE_DERIVE, &material);
  if (result == TEE_SUCCESS) {
    result = derive(operation, peer, shared);
  }
  keyed_operation_free(operation);
  return result;
}

/* RFC 7748 section 6.1. The TEE demands a public half for this, but does not use it. */
TEE_Result x25519_complete(struct x25519_key_pair *pair) {
  static const uint8_t BASE_POINT[X25519_SIZE] = {9};
  TEE_MemFill(pair->public_key, 0, X25519_SIZE);
  return x25519_agree(pair, BASE_POINT, pair->public_key);
}
