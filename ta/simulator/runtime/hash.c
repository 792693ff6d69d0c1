/* SHA-256, SHA-512 and HMAC-SHA256. */
#include <openssl/core_names.h>

#include "runtime.h"

static bool result_fits(size_t *size, size_t needed) {
  REQUIRE(size != NULL);
  bool fits = *size >= needed;
  *size = needed;
  return fits;
}

TEE_Result TEE_DigestDoFinal(TEE_OperationHandle operation, const void *chunk, size_t chunk_size,
                             void *hash, size_t *hash_size) {
  REQUIRE(operation != TEE_HANDLE_NULL &&
          (operation->algorithm == TEE_ALG_SHA256 || operation->algorithm == TEE_ALG_SHA512));
  const EVP_MD *digest = operation->algorithm == TEE_ALG_SHA256 ? EVP_sha256() : EVP_sha512();
  REQUIRE(chunk != NULL || chunk_size == 0);
  if (!result_fits(hash_size, (size_t)EVP_MD_get_size(digest))) {
    return TEE_ERROR_SHORT_BUFFER;
  }
  REQUIRE(EVP_Digest(chunk, chunk_size, hash, NULL, digest, NULL) == 1);
  return TEE_SUCCESS;
}

void TEE_MACInit(TEE_OperationHandle operation, const void *iv, size_t iv_size) {
  (void)iv; /* HMAC has none. */
  (void)iv_size;
  REQUIRE(operation != TEE_HANDLE_NULL && operation->algorithm == TEE_ALG_HMAC_SHA256);
  REQUIRE(operation->key.size != 0);
  if (operation->mac == NULL) {
    EVP_MAC *hmac = EVP_MAC_fetch(NULL, OSSL_MAC_NAME_HMAC, NULL);
    REQUIRE(hmac != NULL);
    operation->mac = EVP_MAC_CTX_new(hmac);
    EVP_MAC_free(hmac);
    REQUIRE(operation->mac != NULL);
  }
  char digest[] = OSSL_DIGEST_NAME_SHA2_256;
  const OSSL_PARAM params[] = {OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, digest, 0),
                               OSSL_PARAM_construct_end()};
  REQUIRE(EVP_MAC_init(operation->mac, operation->key.value, operation->key.size, params) == 1);
  operation->started = true;
}

static void require_running_mac(TEE_OperationHandle operation) {
  REQUIRE(operation != TEE_HANDLE_NULL && operation->algorithm == TEE_ALG_HMAC_SHA256);
  REQUIRE(operation->started);
}

void TEE_MACUpdate(TEE_OperationHandle operation, const void *chunk, size_t chunk_size) {
  require_running_mac(operation);
  REQUIRE(chunk != NULL || chunk_size == 0);
  REQUIRE(EVP_MAC_update(operation->mac, chunk, chunk_size) == 1);
}

TEE_Result TEE_MACComputeFinal(TEE_OperationHandle operation, const void *chunk, size_t chunk_size,
                               void *mac, size_t *mac_size) {
  require_running_mac(operation);
  if (!result_fits(mac_size, SHA256_SIZE)) {
    return TEE_ERROR_SHORT_BUFFER;
  }
  TEE_MACUpdate(operation, chunk, chunk_size);
  REQUIRE(EVP_MAC_final(operation->mac, mac, mac_size, SHA256_SIZE) == 1);
  operation->started = false;
  return TEE_SUCCESS;
}
