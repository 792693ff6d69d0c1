#include "signature.h"

#define HEADER_SIZE 4

struct signature read_signature(struct reader *reader) {
  struct signature signature = {.covered = reader_since(reader, 0)};
  reader_require(reader, signature.covered.size >= HEADER_SIZE);
  signature.value = read_bytes(reader, ED25519_SIGNATURE_SIZE).data;
  return signature;
}

/*
 * What is signed is short whatever the object's size: OP-TEE copies an Ed25519 message into its
 * small core heap, and panics the TA if it does not fit.
 */
TEE_Result signature_verify(const uint8_t key[ED25519_KEY_SIZE],
                            const struct signature *signature) {
  uint8_t message[HEADER_SIZE + SHA256_SIZE];
  TEE_MemMove(message, signature->covered.data, HEADER_SIZE);
  TRY(sha256(signature->covered, message + HEADER_SIZE));
  return ed25519_verify(key, ARRAY_BYTES(message), signature->value);
}

TEE_Result write_signature(struct writer *writer, const struct ed25519_key_pair *pair,
                           uint8_t digest[SHA256_SIZE]) {
  struct bytes covered = BYTES(writer->buffer, writer->size);
  uint8_t *signature = writer_reserve(writer, ED25519_SIGNATURE_SIZE);
  if (signature == NULL || covered.size < HEADER_SIZE) {
    return TEE_ERROR_GENERIC;
  }
  TRY(sha256(covered, digest));
  uint8_t message[HEADER_SIZE + SHA256_SIZE];
  TEE_MemMove(message, covered.data, HEADER_SIZE);
  TEE_MemMove(message + HEADER_SIZE, digest, SHA256_SIZE);
  return ed25519_sign(pair, ARRAY_BYTES(message), signature);
}
