/*
 * Screens points and scalars before the TEE sees them. OP-TEE panics the TA on an Ed25519 key that
 * is off the curve and on an X25519 key of low order, and it accepts a signature with a large S.
 * The inputs are public, so none of this takes constant time.
 */
#pragma once

#include "bytes.h"

#define CURVE25519_SIZE 32

/* Canonical, on the curve (RFC 8032 section 5.1.3), and not of small order. */
MUST_CHECK bool ed25519_key_is_valid(const uint8_t key[CURVE25519_SIZE]);

/* Below the group order (RFC 8032 section 5.1.7). */
MUST_CHECK bool ed25519_scalar_is_canonical(const uint8_t scalar[CURVE25519_SIZE]);

/* Whether every agreement with this key gives zero (RFC 7748 section 6.1). */
MUST_CHECK bool x25519_key_has_low_order(const uint8_t key[CURVE25519_SIZE]);
