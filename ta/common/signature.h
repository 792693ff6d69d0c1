/* The signature that ends each signed object. */
#pragma once

#include "ed25519.h"
#include "reader.h"
#include "sha256.h"
#include "writer.h"

struct signature {
  struct bytes covered;
  const uint8_t *value;
};

/* Reads a signature over all that the reader has read so far, which starts with a header. */
struct signature read_signature(struct reader *reader);

/* TEE_ERROR_SIGNATURE_INVALID for a bad signature and for a bad key alike. */
MUST_CHECK TEE_Result signature_verify(const uint8_t key[ED25519_KEY_SIZE],
                                       const struct signature *signature);

/* Signs all that the writer holds, in private memory, and gives the digest of that. */
MUST_CHECK TEE_Result write_signature(struct writer *writer, const struct ed25519_key_pair *pair,
                                      uint8_t digest[SHA256_SIZE]);
