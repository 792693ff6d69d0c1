#include "hkdf.h"

/* RFC 5869 section 2.3. */
TEE_Result hkdf_expand(const uint8_t key[SHA256_SIZE], struct bytes info, uint8_t *output,
                       size_t size) {
  if (size > HKDF_MAX_SIZE) {
    return TEE_ERROR_BAD_PARAMETERS;
  }
  uint8_t block[SHA256_SIZE] = {0};
  uint8_t index = 1;
  TEE_Result result = TEE_SUCCESS;
  for (size_t done = 0; result == TEE_SUCCESS && done < size; done += SHA256_SIZE, index++) {
    const struct bytes parts[] = {{block, done == 0 ? 0 : SHA256_SIZE}, info, {&index, 1}};
    result = hmac_sha256(BYTES(key, SHA256_SIZE), parts, COUNT_OF(parts), block);
    TEE_MemMove(output + done, block, size - done < SHA256_SIZE ? size - done : SHA256_SIZE);
  }
  if (result != TEE_SUCCESS) {
    wipe(output, size);
  }
  wipe(block, sizeof(block));
  return result;
}

TEE_Result hkdf(struct bytes secret, struct bytes salt, struct bytes info, uint8_t *output,
                size_t size) {
  uint8_t key[SHA256_SIZE];
  TEE_Result result = hmac_sha256(salt, &secret, 1, key); /* RFC 5869 section 2.2. */
  if (result == TEE_SUCCESS) {
    result = hkdf_expand(key, info, output, size);
  }
  wipe(key, sizeof(key));
  return result;
}
