/*
 * AES-GCM, as strict as an accelerator's driver may be: the sizes that TEE_AEInit is given are the
 * true ones, and the associated data comes in one piece.
 */
#include <limits.h>

#include "runtime.h"

static const EVP_CIPHER *cipher_for(size_t key_size) {
  if (key_size == 16) {
    return EVP_aes_128_gcm();
  }
  return key_size == 24 ? EVP_aes_192_gcm() : EVP_aes_256_gcm();
}

/* Choosing a cipher is slow in libcrypto, so the context is kept from one message to the next. */
static void prepare_context(TEE_OperationHandle operation) {
  if (operation->cipher != NULL &&
      EVP_CIPHER_CTX_get_key_length(operation->cipher) == (int)operation->key.size) {
    return;
  }
  EVP_CIPHER_CTX_free(operation->cipher);
  operation->cipher = EVP_CIPHER_CTX_new();
  REQUIRE(operation->cipher != NULL);
  REQUIRE(EVP_CipherInit_ex(operation->cipher, cipher_for(operation->key.size), NULL, NULL, NULL,
                            operation->mode == TEE_MODE_ENCRYPT) == 1);
}

TEE_Result TEE_AEInit(TEE_OperationHandle operation, const void *nonce, size_t nonce_size,
                      uint32_t tag_bits, size_t aad_size, size_t payload_size) {
  REQUIRE(operation != TEE_HANDLE_NULL && operation->algorithm == TEE_ALG_AES_GCM);
  REQUIRE(operation->key.size != 0 && !operation->started);
  REQUIRE(nonce != NULL && nonce_size > 0 && nonce_size <= INT_MAX);
  if (tag_bits < 96 || tag_bits > 128 || tag_bits % 8 != 0) {
    return TEE_ERROR_NOT_SUPPORTED;
  }
  /* Expanding a key costs more than a short message does. */
  bool is_keyed = operation->nonce_size == nonce_size;
  if (!is_keyed) {
    prepare_context(operation);
    REQUIRE(EVP_CIPHER_CTX_ctrl(operation->cipher, EVP_CTRL_AEAD_SET_IVLEN, (int)nonce_size,
                                NULL) == 1);
    operation->nonce_size = nonce_size;
  }
  REQUIRE(EVP_CipherInit_ex(operation->cipher, NULL, NULL, is_keyed ? NULL : operation->key.value,
                            nonce, -1) == 1);
  operation->tag_size = tag_bits / 8;
  operation->aad_due = aad_size;
  operation->payload_due = payload_size;
  operation->started = true;
  return TEE_SUCCESS;
}

static void require_running_cipher(TEE_OperationHandle operation) {
  REQUIRE(operation != TEE_HANDLE_NULL && operation->algorithm == TEE_ALG_AES_GCM);
  REQUIRE(operation->started);
}

/* Without a destination, libcrypto takes the source as associated data. */
static void update(TEE_OperationHandle operation, void *destination, const void *source,
                   size_t size) {
  if (size > 0) {
    int written = 0;
    REQUIRE(source != NULL && size <= INT_MAX);
    REQUIRE(EVP_CipherUpdate(operation->cipher, destination, &written, source, (int)size) == 1);
  }
}

static bool finish(TEE_OperationHandle operation) {
  uint8_t nothing[EVP_MAX_BLOCK_LENGTH];
  int written = 0;
  return EVP_CipherFinal_ex(operation->cipher, nothing, &written) == 1;
}

void TEE_AEUpdateAAD(TEE_OperationHandle operation, const void *aad, size_t aad_size) {
  require_running_cipher(operation);
  REQUIRE(aad_size == operation->aad_due);
  operation->aad_due = 0;
  update(operation, NULL, aad, aad_size);
}

TEE_Result TEE_AEEncryptFinal(TEE_OperationHandle operation, const void *source, size_t source_size,
                              void *destination, size_t *destination_size, void *tag,
                              size_t *tag_size) {
  require_running_cipher(operation);
  REQUIRE(operation->mode == TEE_MODE_ENCRYPT && destination_size != NULL && tag_size != NULL);
  bool fits = *destination_size >= source_size && *tag_size >= operation->tag_size;
  *destination_size = source_size;
  *tag_size = operation->tag_size;
  if (!fits) {
    return TEE_ERROR_SHORT_BUFFER;
  }
  REQUIRE((destination != NULL || source_size == 0) && tag != NULL);
  REQUIRE(operation->aad_due == 0 && source_size == operation->payload_due);
  update(operation, destination, source, source_size);
  REQUIRE(finish(operation));
  REQUIRE(EVP_CIPHER_CTX_ctrl(operation->cipher, EVP_CTRL_AEAD_GET_TAG, (int)*tag_size, tag) == 1);
  operation->started = false;
  return TEE_SUCCESS;
}

/* As on OP-TEE, a bad tag leaves the plaintext in the destination and the operation unfinished. */
TEE_Result TEE_AEDecryptFinal(TEE_OperationHandle operation, const void *source, size_t source_size,
                              void *destination, size_t *destination_size, void *tag,
                              size_t tag_size) {
  require_running_cipher(operation);
  REQUIRE(operation->mode == TEE_MODE_DECRYPT && destination_size != NULL);
  bool fits = *destination_size >= source_size;
  *destination_size = source_size;
  if (!fits) {
    return TEE_ERROR_SHORT_BUFFER;
  }
  REQUIRE((destination != NULL || source_size == 0) && tag != NULL);
  REQUIRE(operation->aad_due == 0 && source_size == operation->payload_due);
  update(operation, destination, source, source_size);
  if (tag_size != operation->tag_size ||
      EVP_CIPHER_CTX_ctrl(operation->cipher, EVP_CTRL_AEAD_SET_TAG, (int)tag_size, tag) != 1 ||
      !finish(operation)) {
    return TEE_ERROR_MAC_INVALID;
  }
  operation->started = false;
  return TEE_SUCCESS;
}
