#include "self_test.h"

#include "aead.h"
#include "ed25519.h"
#include "hkdf.h"
#include "x25519.h"

/* Each input is a prefix of this. The answers are OpenSSL's. */
static const uint8_t INPUT[] =
    "The same few bytes serve as every key, nonce, salt and message below.";
#define WHOLE_INPUT BYTES(INPUT, sizeof(INPUT) - 1)
#define PLAINTEXT_SIZE 20 /* A block, and part of one. */
#define SEALED_SIZE (PLAINTEXT_SIZE + AEAD_TAG_SIZE)

static TEE_Result check_sealing(struct aead *aead, struct bytes more_associated_data,
                                const uint8_t expected[SEALED_SIZE]) {
  struct aead_context context = {.key = INPUT,
                                 .associated_data = {BYTES(INPUT, 5), more_associated_data}};
  TEE_MemMove(context.nonce, INPUT, AEAD_NONCE_SIZE);
  uint8_t sealed[SEALED_SIZE];
  uint8_t opened[PLAINTEXT_SIZE];
  TRY(aead_seal(aead, &context, BYTES(INPUT, PLAINTEXT_SIZE), sealed));
  bool is_right = same_bytes(sealed, expected, SEALED_SIZE);
  sealed[SEALED_SIZE - 1] ^= 1U;
  is_right = is_right &&
             aead_open(aead, &context, ARRAY_BYTES(sealed), opened) == TEE_ERROR_MAC_INVALID &&
             aead_open(aead, &context, BYTES(expected, SEALED_SIZE), opened) == TEE_SUCCESS &&
             same_bytes(opened, INPUT, PLAINTEXT_SIZE);
  return is_right ? TEE_SUCCESS : SELF_TEST_AES_GCM;
}

/* One engine takes short and then longer associated data, as it does in service. */
static TEE_Result check_aes_gcm(void) {
  static const uint8_t FIRST[SEALED_SIZE] = {0xf2, 0x0d, 0x0f, 0x0a, 0xf2, 0xc2, 0x85, 0x26, 0x9a,
                                             0x8c, 0x1b, 0x62, 0x84, 0x26, 0x76, 0x1c, 0x36, 0xd6,
                                             0xc1, 0x71, 0x7f, 0x0d, 0xe0, 0xef, 0x08, 0x63, 0x10,
                                             0xef, 0x08, 0xb1, 0x6e, 0x89, 0x97, 0xf1, 0x4b, 0xbb};
  static const uint8_t SECOND[SEALED_SIZE] = {0xf2, 0x0d, 0x0f, 0x0a, 0xf2, 0xc2, 0x85, 0x26, 0x9a,
                                              0x8c, 0x1b, 0x62, 0x84, 0x26, 0x76, 0x1c, 0x36, 0xd6,
                                              0xc1, 0x71, 0xdf, 0xf1, 0xe4, 0xf8, 0xda, 0xc4, 0xbd,
                                              0x56, 0xe7, 0x09, 0xc1, 0x75, 0x5b, 0xe3, 0x5c, 0xd1};
  struct aead *aead = TEE_Malloc(sizeof(*aead), TEE_MALLOC_FILL_ZERO);
  if (aead == NULL) {
    return TEE_ERROR_OUT_OF_MEMORY;
  }
  TEE_Result result = aead_create(aead);
  if (result == TEE_SUCCESS) {
    result = check_sealing(aead, NO_BYTES, FIRST);
  }
  if (result == TEE_SUCCESS) {
    result = check_sealing(aead, WHOLE_INPUT, SECOND);
  }
  aead_destroy(aead);
  TEE_Free(aead);
  return result;
}

/* The salt is longer than a block, so this takes the plain hash as well as HMAC. */
static TEE_Result check_sha256(void) {
  static const uint8_t EXPECTED[SHA256_SIZE] = {0xd9, 0x60, 0x49, 0xa8, 0xa7, 0x5a, 0x87, 0x44,
                                                0xae, 0xfb, 0x80, 0xbf, 0x5c, 0xa6, 0x26, 0xcd,
                                                0x7b, 0x61, 0xf1, 0xa0, 0x55, 0xdc, 0xfa, 0x4a,
                                                0x5b, 0x1c, 0xbb, 0xc7, 0x4e, 0x6c, 0x86, 0x73};
  uint8_t derived[SHA256_SIZE];
  TRY(hkdf(WHOLE_INPUT, WHOLE_INPUT, WHOLE_INPUT, derived, sizeof(derived)));
  return same_bytes(derived, EXPECTED, SHA256_SIZE) ? TEE_SUCCESS : SELF_TEST_SHA256;
}

static TEE_Result check_x25519(void) {
  static const uint8_t PUBLIC_KEY[X25519_SIZE] = {0xe4, 0xb6, 0x03, 0xdc, 0x7b, 0xf9, 0xf3, 0xfd,
                                                  0x6c, 0xb8, 0xce, 0x46, 0x8e, 0x5b, 0xc3, 0xe8,
                                                  0xf2, 0xb6, 0x5c, 0xd6, 0xb9, 0x36, 0x4a, 0x8d,
                                                  0x19, 0x6c, 0x82, 0xc7, 0x80, 0x38, 0xe4, 0x64};
  struct x25519_key_pair pair;
  TEE_MemMove(pair.private_key, INPUT, X25519_SIZE);
  TRY(x25519_complete(&pair));
  return same_bytes(pair.public_key, PUBLIC_KEY, X25519_SIZE) ? TEE_SUCCESS : SELF_TEST_X25519;
}

static TEE_Result check_ed25519(void) {
  static const uint8_t SIGNATURE[ED25519_SIGNATURE_SIZE] = {
      0xe8, 0xf7, 0xf3, 0xd0, 0x50, 0xe3, 0x34, 0x86, 0xac, 0x77, 0x7a, 0xec, 0xbc,
      0x7f, 0x25, 0x09, 0x6f, 0x94, 0x09, 0xcf, 0x04, 0x4d, 0x93, 0x81, 0x0c, 0xb5,
      0x06, 0xb4, 0xf5, 0x4a, 0x98, 0x13, 0x0d, 0x4b, 0x12, 0xcd, 0x6f, 0x0a, 0x9d,
      0x1a, 0x9d, 0x56, 0xef, 0xb1, 0x16, 0x55, 0xb6, 0x38, 0x31, 0x59, 0xa6, 0x44,
      0x88, 0xf9, 0x6a, 0x9e, 0xc1, 0x9a, 0x01, 0xfc, 0x9a, 0x57, 0x48, 0x0b};
  struct ed25519_key_pair pair = {.public_key = {0xed, 0x0d, 0x9c, 0xd3, 0xc2, 0x14, 0x74, 0xb3,
                                                 0x52, 0x45, 0xd8, 0x03, 0x7a, 0xa6, 0x32, 0x40,
                                                 0x7a, 0x39, 0x8b, 0x51, 0xb9, 0xbf, 0xb2, 0x5a,
                                                 0x1b, 0x42, 0xdf, 0x71, 0x13, 0x36, 0x01, 0xdd}};
  TEE_MemMove(pair.private_key, INPUT, ED25519_KEY_SIZE);
  uint8_t signature[ED25519_SIGNATURE_SIZE];
  TRY(ed25519_sign(&pair, WHOLE_INPUT, signature));
  bool is_right =
      same_bytes(signature, SIGNATURE, ED25519_SIGNATURE_SIZE) &&
      ed25519_verify(pair.public_key, WHOLE_INPUT, SIGNATURE) == TEE_SUCCESS &&
      ed25519_verify(pair.public_key, BYTES(INPUT, 1), SIGNATURE) == TEE_ERROR_SIGNATURE_INVALID;
  return is_right ? TEE_SUCCESS : SELF_TEST_ED25519;
}

TEE_Result self_test(void) {
  TRY(check_aes_gcm());
  TRY(check_sha256());
  TRY(check_x25519());
  return check_ed25519();
}
