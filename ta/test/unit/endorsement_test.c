/* What the contract suite cannot see of an endorsement, as it knows no device's secret. */
#include "fixture.h"
#include "harness.h"
#include "stream_ta.h"

static const uint8_t CHALLENGE[X25519_SIZE] = {9};

/* Servers have pinned this key, so no later version may derive another. */
TEST(the_device_key_of_the_vectors_device_is_what_openssl_derives) {
  static const uint8_t EXPECTED[X25519_SIZE] = {0xa1, 0x27, 0xf5, 0x8d, 0x53, 0x2e, 0xdc, 0x8b,
                                                0x35, 0x4c, 0x90, 0xc9, 0xce, 0xfb, 0x29, 0x6f,
                                                0xd1, 0xb5, 0x9c, 0x1a, 0xae, 0xfa, 0xf0, 0xe6,
                                                0xb8, 0x2c, 0x44, 0x93, 0x23, 0x95, 0xb2, 0x1a};
  struct relay *relay = new_relay();
  struct outcome outcome = operate(relay, RELAY_OP_ENDORSE, ARRAY_BYTES(CHALLENGE));
  CHECK(outcome.status == RELAY_OK);
  CHECK(
      same_bytes(outcome.answer.data + 4 + ED25519_KEY_SIZE + X25519_SIZE, EXPECTED, X25519_SIZE));
  relay_destroy(relay);
}

TEST(without_a_stream_ta_the_relay_endorses_no_stream_identity) {
  struct relay *relay = new_relay();
  struct bytes wrapped = BYTES(test_alloc(WRAPPED_IDENTITY_SIZE), WRAPPED_IDENTITY_SIZE);
  struct outcome outcome = operate(relay, RELAY_OP_ENDORSE, join(ARRAY_BYTES(CHALLENGE), wrapped));
  CHECK(outcome.status == RELAY_INTERNAL && outcome.answer.size == 0);
  relay_destroy(relay);
}
