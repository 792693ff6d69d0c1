/* Ed25519 verification (RFC 8032), and the signature that ends each signed object. */
#pragma once

#include "reader.h"

#define ED25519_KEY_SIZE 32
#define ED25519_SIGNATURE_SIZE 64

struct signature {
  struct bytes message;
  const uint8_t *value;
};

/* Reads a signature over all that the reader has read so far. */
struct signature read_signature(struct reader *reader);

/* TEE_ERROR_SIGNATURE_INVALID for a bad signature and for a bad key alike. */
MUST_CHECK TEE_Result ed25519_verify(const uint8_t key[ED25519_KEY_SIZE],
                                     const struct signature *signature);
