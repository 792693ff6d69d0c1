/* libcrypto refuses a large scalar by itself, so on the simulator only this test sees the check. */
#include "curve25519_checks.h"

#include "harness.h"
#include "vectors.h"

#define GROUP_ORDER_TAIL "d3f55c1a631258d69cf7a2def9de1400000000000000000000000000000010"

TEST(a_scalar_must_be_below_the_group_order) {
  CHECK(ed25519_scalar_is_canonical(from_hex("ec" GROUP_ORDER_TAIL).data));
  CHECK(!ed25519_scalar_is_canonical(from_hex("ed" GROUP_ORDER_TAIL).data));
}
