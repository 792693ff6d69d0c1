/* X25519 (RFC 7748). */
#pragma once

#include "bytes.h"

#define X25519_SIZE 32

struct x25519_key_pair {
  uint8_t private_key[X25519_SIZE];
  uint8_t public_key[X25519_SIZE];
};

/* Computes the public half from the private one. */
MUST_CHECK TEE_Result x25519_complete(struct x25519_key_pair *pair);

/* TEE_ERROR_SECURITY if the peer's key has low order. */
MUST_CHECK TEE_Result x25519_agree(const struct x25519_key_pair *pair,
                                   const uint8_t peer[X25519_SIZE], uint8_t shared[X25519_SIZE]);
