/* Ed25519 (RFC 8032). */
#pragma once

#include "bytes.h"

#define ED25519_KEY_SIZE 32
#define ED25519_SIGNATURE_SIZE 64

/* TEE_ERROR_SIGNATURE_INVALID for a bad signature and for a bad key alike. */
MUST_CHECK TEE_Result ed25519_verify(const uint8_t key[ED25519_KEY_SIZE], struct bytes message,
                                     const uint8_t signature[ED25519_SIGNATURE_SIZE]);

struct ed25519_key_pair {
  uint8_t private_key[ED25519_KEY_SIZE];
  uint8_t public_key[ED25519_KEY_SIZE];
};

/* The only way to a pair: OP-TEE cannot derive a public key from a given private one. */
MUST_CHECK TEE_Result ed25519_generate(struct ed25519_key_pair *pair);

/* The halves must belong together, or two signatures give the private one away. */
MUST_CHECK TEE_Result ed25519_sign(const struct ed25519_key_pair *pair, struct bytes message,
                                   uint8_t signature[ED25519_SIGNATURE_SIZE]);
