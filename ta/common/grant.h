/* Grants. A `struct grant` borrows from the bytes that it was parsed from. */
#pragma once

#include "certificate.h"
#include "policy.h"
#include "x25519.h"

#define GRANT_MAX_SIZE 48000

struct grant {
  struct bytes principal;
  struct bytes audience;
  const uint8_t *public_key;
  uint64_t issued_at;
  uint64_t expires_at;
  const uint8_t *relay_key; /* Zeros if no relay is enrolled, which is no relay's key. */
  struct policy policy;
};

/* Well-formed, and not yet verified. Only grant_verify() looks inside. */
struct signed_grant {
  struct certificate certificate;
  struct grant unverified;
  struct signature signature;
};

MUST_CHECK bool grant_parse(struct bytes encoded, struct signed_grant *grant);

/* Gives the grant if the root stands behind it. Expiry and the relay are the caller's checks. */
MUST_CHECK TEE_Result grant_verify(const struct signed_grant *grant, struct trust_root *root,
                                   struct grant *verified);
