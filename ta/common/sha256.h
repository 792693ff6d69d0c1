/* SHA-256 and HMAC-SHA256 (RFC 2104). */
#pragma once

#include "bytes.h"

#define SHA256_SIZE 32

MUST_CHECK TEE_Result sha256(struct bytes message, uint8_t digest[SHA256_SIZE]);

/* The message is the concatenation of `parts`. The key may have any size. */
MUST_CHECK TEE_Result hmac_sha256(struct bytes key, const struct bytes *parts, size_t part_count,
                                  uint8_t mac[SHA256_SIZE]);
