/* HKDF-SHA256 (RFC 5869), built on HMAC because HKDF is no part of the GlobalPlatform API. */
#pragma once

#include "sha256.h"

#define HKDF_MAX_SIZE ((size_t)255 * SHA256_SIZE)

MUST_CHECK TEE_Result hkdf_expand(const uint8_t key[SHA256_SIZE], struct bytes info,
                                  uint8_t *output, size_t size);

/* Extracts, then expands. */
MUST_CHECK TEE_Result hkdf(struct bytes secret, struct bytes salt, struct bytes info,
                           uint8_t *output, size_t size);
