#include "sha256.h"

#include "keyed_operation.h"

#define BLOCK_SIZE 64

TEE_Result sha256(struct bytes message, uint8_t digest[SHA256_SIZE]) {
  TEE_OperationHandle operation = TEE_HANDLE_NULL;
  TRY(TEE_AllocateOperation(&operation, TEE_ALG_SHA256, TEE_MODE_DIGEST, 0));
  size_t size = SHA256_SIZE;
  TEE_Result result = TEE_DigestDoFinal(operation, message.data, message.size, digest, &size);
  TEE_FreeOperation(operation);
  return result;
}

/*
 * GlobalPlatform panics on an HMAC key below 192 bits, and a salt is shorter. Bringing the key to
 * one block is HMAC's own first step (RFC 2104 section 2), so it leaves the result unchanged.
 */
static TEE_Result start_hmac(TEE_OperationHandle *operation, struct bytes key) {
  uint8_t block[BLOCK_SIZE] = {0};
  TEE_Result result = TEE_SUCCESS;
  if (key.size > BLOCK_SIZE) {
    result = sha256(key, block);
  } else {
    TEE_MemMove(block, key.data, key.size);
  }
  if (result == TEE_SUCCESS) {
    TEE_Attribute secret;
    TEE_InitRefAttribute(&secret, TEE_ATTR_SECRET_VALUE, block, sizeof(block));
    const struct key_material material = {TEE_TYPE_HMAC_SHA256, BLOCK_SIZE * 8, &secret, 1};
    result = keyed_operation(operation, TEE_ALG_HMAC_SHA256, TEE_MODE_MAC, &material);
  }
  wipe(block, sizeof(block));
  return result;
}

TEE_Result hmac_sha256(struct bytes key, const struct bytes *parts, size_t part_count,
                       uint8_t mac[SHA256_SIZE]) {
  TEE_OperationHandle operation = TEE_HANDLE_NULL;
  TEE_Result result = start_hmac(&operation, key);
  if (result == TEE_SUCCESS) {
    TEE_MACInit(operation, NULL, 0);
    for (size_t i = 0; i < part_count; i++) {
      if (parts[i].size > 0) {
        TEE_MACUpdate(operation, parts[i].data, parts[i].size);
      }
    }
    size_t size = SHA256_SIZE;
    result = TEE_MACComputeFinal(operation, NULL, 0, mac, &size);
  }
  keyed_operation_free(operation);
  return result;
}
