/* Known-answer tests of the TEE's cryptography, which on a board may be a vendor's driver. */
#pragma once

#include "bytes.h"

/* Results of a TA's own, outside GlobalPlatform's ranges. Each names what gave a wrong answer. */
#define SELF_TEST_AES_GCM 0x80500001U
#define SELF_TEST_SHA256 0x80500002U
#define SELF_TEST_X25519 0x80500003U
#define SELF_TEST_ED25519 0x80500004U

/* A TA runs this before it derives a key, and does not open unless it succeeds. */
MUST_CHECK TEE_Result self_test(void);
