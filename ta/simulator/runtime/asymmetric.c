/* Ed25519 and X25519, which panic on the same bad points as OP-TEE's. */
#include <openssl/bn.h>
#include <string.h>

#include "optee_limits.h"
#include "runtime.h"

#define ED25519_SIGNATURE_SIZE 64

/* RFC 8032 section 5.1: the field's prime, and the curve's constant. */
#define PRIME_HEX "7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffed"
#define D_HEX "52036cee2b6ffe738cc740797779e89800700a4d4141d8ab75eb4dca135978a3"

/* RFC 8032 section 5.1.3: some x fits y if (y^2 - 1)(d y^2 + 1) is a square. */
static bool decodes_to_point(const uint8_t key[CURVE25519_SIZE]) {
  BN_CTX *pool = BN_CTX_new();
  REQUIRE(pool != NULL);
  BN_CTX_start(pool);
  BIGNUM *prime = BN_CTX_get(pool);
  BIGNUM *u = BN_CTX_get(pool);
  BIGNUM *v = BN_CTX_get(pool);
  uint8_t y[CURVE25519_SIZE];
  memcpy(y, key, sizeof(y));
  y[CURVE25519_SIZE - 1] &= 0x7FU;
  REQUIRE(v != NULL && BN_hex2bn(&prime, PRIME_HEX) && BN_hex2bn(&v, D_HEX));
  REQUIRE(BN_lebin2bn(y, sizeof(y), u) && BN_mod_sqr(u, u, prime, pool));
  REQUIRE(BN_mod_mul(v, v, u, prime, pool) && BN_add_word(v, 1) && BN_sub_word(u, 1));
  REQUIRE(BN_mod_mul(u, u, v, prime, pool));
  int symbol = BN_kronecker(u, prime, pool);
  BN_CTX_end(pool);
  BN_CTX_free(pool);
  return symbol >= 0;
}

TEE_Result TEE_AsymmetricSignDigest(TEE_OperationHandle operation, const TEE_Attribute *params,
                                    uint32_t param_count, const void *message, size_t message_size,
                                    void *signature, size_t *signature_size) {
  (void)params;
  REQUIRE(operation != TEE_HANDLE_NULL && operation->algorithm == TEE_ALG_ED25519);
  REQUIRE(operation->mode == TEE_MODE_SIGN && operation->key.size != 0 && param_count == 0);
  REQUIRE(message != NULL && message_size < OPTEE_CORE_HEAP);
  REQUIRE(signature != NULL && signature_size != NULL && *signature_size >= ED25519_SIGNATURE_SIZE);

  EVP_PKEY *key =
      EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, operation->key.value, CURVE25519_SIZE);
  EVP_MD_CTX *signer = EVP_MD_CTX_new();
  REQUIRE(key != NULL && signer != NULL);
  REQUIRE(EVP_DigestSignInit(signer, NULL, NULL, NULL, key) == 1);
  REQUIRE(EVP_DigestSign(signer, signature, signature_size, message, message_size) == 1);
  EVP_MD_CTX_free(signer);
  EVP_PKEY_free(key);
  return TEE_SUCCESS;
}

TEE_Result TEE_AsymmetricVerifyDigest(TEE_OperationHandle operation, const TEE_Attribute *params,
                                      uint32_t param_count, const void *message,
                                      size_t message_size, const void *signature,
                                      size_t signature_size) {
  (void)params;
  REQUIRE(operation != TEE_HANDLE_NULL && operation->algorithm == TEE_ALG_ED25519);
  REQUIRE(operation->mode == TEE_MODE_VERIFY && operation->key.size != 0 && param_count == 0);
  REQUIRE(message != NULL && message_size < OPTEE_CORE_HEAP);
  REQUIRE(signature != NULL && signature_size == ED25519_SIGNATURE_SIZE);
  REQUIRE(decodes_to_point(operation->key.value));

  EVP_PKEY *key =
      EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, NULL, operation->key.value, CURVE25519_SIZE);
  EVP_MD_CTX *verifier = EVP_MD_CTX_new();
  REQUIRE(key != NULL && verifier != NULL);
  REQUIRE(EVP_DigestVerifyInit(verifier, NULL, NULL, NULL, key) == 1);
  bool valid = EVP_DigestVerify(verifier, signature, signature_size, message, message_size) == 1;
  EVP_MD_CTX_free(verifier);
  EVP_PKEY_free(key);
  return valid ? TEE_SUCCESS : TEE_ERROR_SIGNATURE_INVALID;
}

void TEE_DeriveKey(TEE_OperationHandle operation, const TEE_Attribute *params, uint32_t param_count,
                   TEE_ObjectHandle derived) {
  REQUIRE(operation != TEE_HANDLE_NULL && operation->algorithm == TEE_ALG_X25519);
  REQUIRE(operation->key.size != 0 && params != NULL && param_count == 1);
  REQUIRE(params->attributeID == TEE_ATTR_X25519_PUBLIC_VALUE);
  REQUIRE(params->content.ref.length == CURVE25519_SIZE);
  REQUIRE(derived != TEE_HANDLE_NULL && derived->type == TEE_TYPE_GENERIC_SECRET);
  REQUIRE(derived->size == 0 && derived->max_bits / 8 >= CURVE25519_SIZE);

  EVP_PKEY *own =
      EVP_PKEY_new_raw_private_key(EVP_PKEY_X25519, NULL, operation->key.value, CURVE25519_SIZE);
  EVP_PKEY *peer = EVP_PKEY_new_raw_public_key(EVP_PKEY_X25519, NULL, params->content.ref.buffer,
                                               CURVE25519_SIZE);
  REQUIRE(own != NULL && peer != NULL);
  EVP_PKEY_CTX *agreement = EVP_PKEY_CTX_new(own, NULL);
  REQUIRE(agreement != NULL && EVP_PKEY_derive_init(agreement) == 1);
  REQUIRE(EVP_PKEY_derive_set_peer(agreement, peer) == 1);
  derived->size = CURVE25519_SIZE;
  bool peer_has_large_order = EVP_PKEY_derive(agreement, derived->value, &derived->size) == 1;
  REQUIRE(peer_has_large_order);
  EVP_PKEY_CTX_free(agreement);
  EVP_PKEY_free(peer);
  EVP_PKEY_free(own);
}
