/* Key certificates: how the root key vouches for the keys that sign grants and time answers. */
#pragma once

#include "signature.h"

#define CERTIFICATE_SIZE 108

/* Well-formed, and not yet verified. */
struct certificate {
  struct bytes encoded;
  const uint8_t *signing_key;
  uint64_t not_after;
  struct signature signature;
};

struct trust_root {
  uint8_t public_key[ED25519_KEY_SIZE];
  /* Nearly all objects carry the same certificate, and a verification is slow. */
  uint8_t last_verified[CERTIFICATE_SIZE];
  bool has_verified;
};

struct certificate read_certificate(struct reader *reader);

/*
 * Checks an object that states `time`: the root vouches for the certificate, the certificate lasts
 * until that time, and its key made `signature`. Otherwise TEE_ERROR_SIGNATURE_INVALID.
 */
MUST_CHECK TEE_Result trust_root_verify(struct trust_root *root,
                                        const struct certificate *certificate, uint64_t time,
                                        const struct signature *signature);
