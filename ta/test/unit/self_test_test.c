/* A TA on a TEE with one faulty driver. The linker's --wrap puts the faults in place. */
#include "self_test.h"

#include "harness.h"

#define WRAP(function, fault)                                       \
  __typeof__(function) faulty_##fault __asm__("__wrap_" #function); \
  __typeof__(function) real_##fault __asm__("__real_" #function)

static enum fault {
  NO_FAULT,
  IGNORES_ASSOCIATED_DATA,
  ACCEPTS_EVERY_TAG,
  WRONG_DIGEST,
  WRONG_AGREEMENT,
  ACCEPTS_EVERY_SIGNATURE,
} fault;

WRAP(TEE_AEUpdateAAD, aad);
WRAP(TEE_AEDecryptFinal, decrypt);
WRAP(TEE_DigestDoFinal, digest);
WRAP(TEE_DeriveKey, derive);
WRAP(TEE_AsymmetricVerifyDigest, verify);

void faulty_aad(TEE_OperationHandle operation, const void *aad, size_t aad_size) {
  real_aad(operation, fault == IGNORES_ASSOCIATED_DATA ? test_alloc(aad_size) : aad, aad_size);
}

TEE_Result faulty_decrypt(TEE_OperationHandle operation, const void *source, size_t source_size,
                          void *destination, size_t *destination_size, void *tag, size_t tag_size) {
  TEE_Result result =
      real_decrypt(operation, source, source_size, destination, destination_size, tag, tag_size);
  if (fault != ACCEPTS_EVERY_TAG) {
    return result;
  }
  TEE_ResetOperation(operation);
  return TEE_SUCCESS;
}

TEE_Result faulty_digest(TEE_OperationHandle operation, const void *chunk, size_t chunk_size,
                         void *hash, size_t *hash_size) {
  return real_digest(operation, chunk, fault == WRONG_DIGEST ? 0 : chunk_size, hash, hash_size);
}

void faulty_derive(TEE_OperationHandle operation, const TEE_Attribute *params, uint32_t param_count,
                   TEE_ObjectHandle derived) {
  static const uint8_t OTHER_POINT[32] = {10};
  TEE_Attribute other;
  TEE_InitRefAttribute(&other, TEE_ATTR_X25519_PUBLIC_VALUE, OTHER_POINT, sizeof(OTHER_POINT));
  real_derive(operation, fault == WRONG_AGREEMENT ? &other : params, param_count, derived);
}

TEE_Result faulty_verify(TEE_OperationHandle operation, const TEE_Attribute *params,
                         uint32_t param_count, const void *message, size_t message_size,
                         const void *signature, size_t signature_size) {
  TEE_Result result =
      real_verify(operation, params, param_count, message, message_size, signature, signature_size);
  return fault == ACCEPTS_EVERY_SIGNATURE ? TEE_SUCCESS : result;
}

static TEE_Result create_with(enum fault chosen) {
  fault = chosen;
  TEE_Result result = TA_CreateEntryPoint();
  fault = NO_FAULT;
  return result;
}

TEST(a_ta_does_not_open_on_a_faulty_driver_and_names_it) {
  CHECK(create_with(NO_FAULT) == TEE_SUCCESS);
  CHECK(create_with(IGNORES_ASSOCIATED_DATA) == SELF_TEST_AES_GCM);
  CHECK(create_with(ACCEPTS_EVERY_TAG) == SELF_TEST_AES_GCM);
  CHECK(create_with(WRONG_DIGEST) == SELF_TEST_SHA256);
  CHECK(create_with(WRONG_AGREEMENT) == SELF_TEST_X25519);
  CHECK(create_with(ACCEPTS_EVERY_SIGNATURE) == SELF_TEST_ED25519);
}
