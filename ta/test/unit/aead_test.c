/* The engine and the simulator both keep a key from one message to the next. */
#include "aead.h"

#include "harness.h"

#define PLAINTEXT TEXT_BYTES("more than one block of text")

static struct bytes sealed_by(struct aead *aead, const struct aead_context *context) {
  uint8_t *sealed = test_alloc(PLAINTEXT.size + AEAD_TAG_SIZE);
  CHECK(aead_seal(aead, context, PLAINTEXT, sealed) == TEE_SUCCESS);
  return BYTES(sealed, PLAINTEXT.size + AEAD_TAG_SIZE);
}

TEST(a_used_engine_acts_as_a_fresh_one_after_a_new_key_or_a_bad_tag) {
  static const uint8_t KEYS[][AEAD_KEY_SIZE] = {{1}, {1}, {2}, {2}, {2}, {1}};
  struct aead used;
  CHECK(aead_create(&used) == TEE_SUCCESS);
  for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
    const struct aead_context context = {
        .key = KEYS[i], .nonce = {(uint8_t)i}, .associated_data = {TEXT_BYTES("header")}};
    struct aead fresh;
    CHECK(aead_create(&fresh) == TEE_SUCCESS);
    const struct bytes sealed = sealed_by(&fresh, &context);
    aead_destroy(&fresh);
    CHECK(bytes_equal(sealed_by(&used, &context), sealed));

    uint8_t *opened = test_alloc(PLAINTEXT.size);
    uint8_t *forged = test_copy(sealed);
    forged[sealed.size - 1] ^= 1U;
    CHECK(aead_open(&used, &context, BYTES(forged, sealed.size), opened) == TEE_ERROR_MAC_INVALID);
    CHECK(aead_open(&used, &context, sealed, opened) == TEE_SUCCESS);
    CHECK(bytes_equal(BYTES(opened, PLAINTEXT.size), PLAINTEXT));
    if (i == 3) {
      aead_forget_keys(&used);
    }
  }
  aead_destroy(&used);
}

TEST(associated_data_in_two_parts_is_joined_up_to_its_limit) {
  static const uint8_t KEY[AEAD_KEY_SIZE] = {1};
  uint8_t *data = test_alloc(AEAD_MAX_JOINED_SIZE + 1);
  for (size_t i = 0; i <= AEAD_MAX_JOINED_SIZE; i++) {
    data[i] = (uint8_t)(i % 251);
  }
  struct aead aead;
  CHECK(aead_create(&aead) == TEE_SUCCESS);
  const struct aead_context whole = {.key = KEY, .associated_data = {{data, AEAD_MAX_JOINED_SIZE}}};
  struct aead_context split = {
      .key = KEY, .associated_data = {{data, 7}, {data + 7, AEAD_MAX_JOINED_SIZE - 7}}};
  CHECK(bytes_equal(sealed_by(&aead, &split), sealed_by(&aead, &whole)));

  split.associated_data[1].size++;
  CHECK(aead_seal(&aead, &split, NO_BYTES, test_alloc(AEAD_TAG_SIZE)) == TEE_ERROR_EXCESS_DATA);
  aead_destroy(&aead);
}
