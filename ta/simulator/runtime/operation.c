/* The life cycle that all cryptographic operations share. */
#include <string.h>

#include "runtime.h"

#define NO_KEY 0U

static const struct algorithm {
  uint32_t id;
  uint32_t mode;
  uint32_t key_type;
} ALGORITHMS[] = {
    {TEE_ALG_SHA256, TEE_MODE_DIGEST, NO_KEY},
    {TEE_ALG_SHA512, TEE_MODE_DIGEST, NO_KEY},
    {TEE_ALG_HMAC_SHA256, TEE_MODE_MAC, TEE_TYPE_HMAC_SHA256},
    {TEE_ALG_AES_GCM, TEE_MODE_ENCRYPT, TEE_TYPE_AES},
    {TEE_ALG_AES_GCM, TEE_MODE_DECRYPT, TEE_TYPE_AES},
    {TEE_ALG_ED25519, TEE_MODE_SIGN, TEE_TYPE_ED25519_KEYPAIR},
    {TEE_ALG_ED25519, TEE_MODE_VERIFY, TEE_TYPE_ED25519_PUBLIC_KEY},
    {TEE_ALG_X25519, TEE_MODE_DERIVE, TEE_TYPE_X25519_KEYPAIR},
};

static const struct algorithm *find_algorithm(uint32_t id, uint32_t mode) {
  for (size_t i = 0; i < sizeof(ALGORITHMS) / sizeof(*ALGORITHMS); i++) {
    if (ALGORITHMS[i].id == id && ALGORITHMS[i].mode == mode) {
      return &ALGORITHMS[i];
    }
  }
  return NULL;
}

TEE_Result TEE_AllocateOperation(TEE_OperationHandle *operation, uint32_t algorithm, uint32_t mode,
                                 uint32_t max_key_bits) {
  REQUIRE(operation != NULL);
  *operation = TEE_HANDLE_NULL;
  const struct algorithm *found = find_algorithm(algorithm, mode);
  if (found == NULL ||
      (found->key_type != NO_KEY && !object_size_is_valid(found->key_type, max_key_bits))) {
    return TEE_ERROR_NOT_SUPPORTED;
  }
  /* As on OP-TEE, an operation takes some of the TA's own heap. */
  *operation = TEE_Malloc(sizeof(**operation), TEE_MALLOC_FILL_ZERO);
  if (*operation == NULL) {
    return TEE_ERROR_OUT_OF_MEMORY;
  }
  **operation = (struct tee_operation){.algorithm = algorithm,
                                       .mode = mode,
                                       .key = {.type = found->key_type, .max_bits = max_key_bits}};
  return TEE_SUCCESS;
}

/* libcrypto's contexts hold expanded keys, and wipe them when freed. */
static void drop_contexts(TEE_OperationHandle operation) {
  EVP_MAC_CTX_free(operation->mac);
  EVP_CIPHER_CTX_free(operation->cipher);
  operation->mac = NULL;
  operation->cipher = NULL;
}

void TEE_FreeOperation(TEE_OperationHandle operation) {
  if (operation != TEE_HANDLE_NULL) {
    drop_contexts(operation);
    TEE_ResetTransientObject(&operation->key);
    TEE_Free(operation);
  }
}

void TEE_ResetOperation(TEE_OperationHandle operation) {
  REQUIRE(operation != TEE_HANDLE_NULL);
  REQUIRE(operation->key.type == NO_KEY || operation->key.size != 0);
  operation->started = false;
}

TEE_Result TEE_SetOperationKey(TEE_OperationHandle operation, TEE_ObjectHandle key) {
  REQUIRE(operation != TEE_HANDLE_NULL && operation->key.type != NO_KEY);
  REQUIRE(!operation->started); /* As from OP-TEE 4.9, even to clear the key. */
  operation->nonce_size = 0;
  TEE_ResetTransientObject(&operation->key);
  if (key == TEE_HANDLE_NULL) {
    drop_contexts(operation);
    return TEE_SUCCESS;
  }
  REQUIRE(key->type == operation->key.type);
  REQUIRE(key->size != 0 && key->size * 8 <= operation->key.max_bits);
  memcpy(operation->key.value, key->value, key->size);
  operation->key.size = key->size;
  return TEE_SUCCESS;
}
