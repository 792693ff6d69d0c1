/* Ed25519 verification (RFC 8032). */
#pragma once

#include "bytes.h"

#define ED25519_KEY_SIZE 32
#define ED25519_SIGNATURE_SIZE 64

/* TEE_ERROR_SIGNATURE_INVALID for a bad signature and for a bad key alike. */
MUST_CHECK TEE_Result ed25519_verify(const uint8_t key[ED25519_KEY_SIZE], struct bytes message,
                                     const uint8_t signature[ED25519_SIGNATURE_SIZE]);
