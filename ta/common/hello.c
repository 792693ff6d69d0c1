#include "hello.h"

#include "sha256.h"

bool hello_parse(struct bytes encoded, struct hello *hello) {
  struct reader reader = reader_of_object(encoded, 'H');
  reader_require(&reader, grant_parse(read_bytes16(&reader), &hello->grant));
  hello->sealed_secret.info = TEXT_BYTES("propolis hello v1");
  hello->sealed_secret.aad = reader_since(&reader, 0);
  hello->sealed_secret.enc = read_bytes(&reader, HPKE_ENC_SIZE).data;
  hello->sealed_secret.ciphertext = read_bytes(&reader, SECRET_SIZE + AEAD_TAG_SIZE);
  hello->signature = read_signature(&reader);
  return reader_finish(&reader);
}

TEE_Result hello_verify(const struct hello *hello, struct trust_root *root,
                        struct grant *verified) {
  struct grant grant;
  TRY(grant_verify(&hello->grant, root, &grant));
  TRY(signature_verify(grant.public_key, &hello->signature));
  *verified = grant;
  return TEE_SUCCESS;
}

TEE_Result hello_key_id(const struct hello *hello, uint8_t key_id[KEY_ID_SIZE]) {
  uint8_t digest[SHA256_SIZE];
  TRY(sha256(hello->signature.covered, digest));
  TEE_MemMove(key_id, digest, KEY_ID_SIZE);
  return TEE_SUCCESS;
}

TEE_Result hello_open(const struct hello *hello, struct aead *aead,
                      const struct x25519_key_pair *relay, uint8_t secret[SECRET_SIZE]) {
  return hpke_open(aead, relay, &hello->sealed_secret, secret);
}
