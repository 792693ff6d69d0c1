#include "hello.h"

#include "sha256.h"

#define HELLO_INFO TEXT_BYTES("propolis hello v1")

bool hello_parse(struct bytes encoded, struct hello *hello) {
  struct reader reader = reader_of_object(encoded, 'H');
  reader_require(&reader, grant_parse(read_bytes16(&reader), &hello->grant));
  hello->sealed_secret.info = HELLO_INFO;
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

TEE_Result write_hello(struct writer *writer, struct aead *aead, struct bytes grant,
                       const uint8_t relay_key[X25519_SIZE], const struct ed25519_key_pair *holder,
                       const uint8_t secret[SECRET_SIZE], uint8_t key_id[KEY_ID_SIZE]) {
  write_bytes(writer, TEXT_BYTES("PRH\x01"));
  write_u16(writer, (uint16_t)grant.size);
  write_bytes(writer, grant);
  struct bytes aad = BYTES(writer->buffer, writer->size);
  uint8_t *sealed = writer_reserve(writer, HPKE_ENC_SIZE + SECRET_SIZE + AEAD_TAG_SIZE);
  if (sealed == NULL) {
    return TEE_ERROR_GENERIC;
  }
  TRY(hpke_seal(aead, relay_key, HELLO_INFO, aad, BYTES(secret, SECRET_SIZE), sealed));
  uint8_t digest[SHA256_SIZE];
  TRY(write_signature(writer, holder, digest));
  TEE_MemMove(key_id, digest, KEY_ID_SIZE);
  return TEE_SUCCESS;
}
