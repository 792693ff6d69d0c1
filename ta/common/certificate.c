#include "certificate.h"

struct certificate read_certificate(struct reader *reader) {
  struct certificate certificate = {.encoded = read_bytes(reader, CERTIFICATE_SIZE)};
  struct reader fields = reader_of_object(certificate.encoded, 'K');
  certificate.signing_key = read_bytes(&fields, ED25519_KEY_SIZE).data;
  certificate.not_after = read_u63(&fields);
  certificate.signature = read_signature(&fields);
  reader_require(reader, reader_finish(&fields));
  return certificate;
}

TEE_Result trust_root_verify(struct trust_root *root, const struct certificate *certificate,
                             uint64_t time, const struct signature *signature) {
  if (time > certificate->not_after) {
    return TEE_ERROR_SIGNATURE_INVALID;
  }
  if (!root->has_verified || !bytes_equal(certificate->encoded, ARRAY_BYTES(root->last_verified))) {
    TRY(signature_verify(root->public_key, &certificate->signature));
    TEE_MemMove(root->last_verified, certificate->encoded.data, CERTIFICATE_SIZE);
    root->has_verified = true;
  }
  return signature_verify(certificate->signing_key, signature);
}
