/* The vectors that the Java code is tested against too. Key claims never reach a TA. */
#include <stdlib.h>

#include "content.h"
#include "fixture.h"
#include "harness.h"
#include "hello.h"
#include "vectors.h"

static const char *verdict(TEE_Result result) {
  switch (result) {
    case TEE_SUCCESS:
      return "ok";
    case TEE_ERROR_BAD_FORMAT:
      return "malformed";
    case TEE_ERROR_SIGNATURE_INVALID:
      return "bad-signature";
    case TEE_ERROR_MAC_INVALID:
      return "not-authentic";
    default:
      return "unexpected";
  }
}

static TEE_Result read_grant(struct bytes encoded, struct grant *grant) {
  struct trust_root root = vector_root();
  struct signed_grant parsed;
  return grant_parse(encoded, &parsed) ? grant_verify(&parsed, &root, grant) : TEE_ERROR_BAD_FORMAT;
}

static struct policy valid_policy(void) {
  struct grant grant;
  CHECK(read_grant(vector("grant", "valid"), &grant) == TEE_SUCCESS);
  return grant.policy;
}

static void check_filter(const char *const *fields) {
  CHECK(filter_is_valid(test_text(fields[0])) == is(fields[1], "valid"));
}

static void check_match(const char *const *fields) {
  CHECK(filter_is_valid(test_text(fields[0])) && topic_is_valid(test_text(fields[1])));
  CHECK(filter_matches(test_text(fields[0]), test_text(fields[1])) == is(fields[2], "yes"));
}

static void check_grant(const char *const *fields) {
  struct grant grant;
  CHECK(is(fields[2], verdict(read_grant(from_hex(fields[1]), &grant))));
}

static void check_right(const char *const *fields) {
  struct policy policy = valid_policy();
  enum action action = is(fields[0], "pub") ? ACTION_PUBLISH : ACTION_SUBSCRIBE;
  uint64_t since = 0;
  bool allowed = policy_allows(&policy, action, test_text(fields[1]), &since);
  CHECK(allowed == !is(fields[2], "no"));
  CHECK(!allowed || since == strtoull(fields[2], NULL, 10));
}

static void check_start(const char *const *fields) {
  struct grant grant;
  CHECK(read_grant(vector("grant", "topic-starts"), &grant) == TEE_SUCCESS);
  struct bytes topic = test_text(fields[0]);
  uint64_t since = 0;
  bool allowed = policy_allows(&grant.policy, ACTION_SUBSCRIBE, topic, &since);
  CHECK(allowed == !is(fields[1], "no"));
  uint64_t own = policy_topic_start(&grant.policy, topic);
  CHECK(!allowed || (own < since ? own : since) == strtoull(fields[1], NULL, 10));
}

static void check_level(const char *const *fields) {
  static const char *const NAMES[] = {"plain", "sealed", "e2e"};
  struct policy policy = valid_policy();
  CHECK(is(fields[1], NAMES[policy_level(&policy, test_text(fields[0]))]));
}

static void check_time(const char *const *fields) {
  struct trust_root root = vector_root();
  struct trusted_clock clock = {0};
  expect_vector_nonce(&clock);
  CHECK(is(fields[2], verdict(trusted_clock_set(&clock, &root, from_hex(fields[1])))));
  uint64_t now = 0;
  CHECK(trusted_clock_now(&clock, &now) == is(fields[2], "ok"));
  CHECK(now == (is(fields[2], "ok") ? VECTOR_TIME : 0));
}

static void check_hello(const char *const *fields) {
  struct relay *relay = new_relay();
  struct hello hello;
  struct grant grant;
  TEE_Result result = hello_parse(from_hex(fields[1]), &hello)
                          ? hello_verify(&hello, &relay->root, &grant)
                          : TEE_ERROR_BAD_FORMAT;
  CHECK(is(fields[2], verdict(result)));
  if (result == TEE_SUCCESS) {
    uint8_t secret[SECRET_SIZE];
    uint8_t key_id[KEY_ID_SIZE];
    CHECK(hello_open(&hello, &relay->aead, &relay->identity.key_pair, secret) == TEE_SUCCESS);
    CHECK(hello_key_id(&hello, key_id) == TEE_SUCCESS);
    CHECK(bytes_equal(ARRAY_BYTES(secret), vector("value", "hello_secret")));
    CHECK(bytes_equal(ARRAY_BYTES(key_id), vector("value", "key_id")));
  }
  relay_destroy(relay);
}

static enum leg leg_named(const char *name) {
  if (is(name, "up")) {
    return LEG_UP;
  }
  return is(name, "stored") ? LEG_STORED : LEG_DOWN;
}

static void check_envelope(const char *const *fields) {
  enum leg leg = leg_named(fields[1]);
  struct envelope envelope;
  if (!envelope_parse(with_topic(fields[2], from_hex(fields[3])), leg, &envelope)) {
    CHECK(is(fields[4], "malformed"));
    return;
  }
  struct aead aead;
  CHECK(aead_create(&aead) == TEE_SUCCESS);
  struct bytes secret = vector("value", leg == LEG_STORED ? "storage_secret" : "hello_secret");
  struct opening_key key = {0};
  size_t size = envelope.content_size;
  uint8_t *content = test_alloc(size);
  TEE_Result result = envelope_open(&envelope, &aead, secret.data, &key, content);
  CHECK(is(fields[4], verdict(result)));
  struct bytes zeros = {test_alloc(size), size};
  CHECK(bytes_equal(BYTES(content, size),
                    result == TEE_SUCCESS ? vector("value", "content") : zeros));
  aead_destroy(&aead);
}

static void check_message(const char *const *fields) {
  struct envelope envelope;
  if (!envelope_parse(with_topic(fields[1], from_hex(fields[2])), LEG_DOWN, &envelope)) {
    CHECK(is(fields[4], "malformed"));
    return;
  }
  struct aead aead;
  CHECK(aead_create(&aead) == TEE_SUCCESS);
  struct opening_key key = {0};
  struct content content;
  TEE_Result result = content_open(&envelope, &aead, vector("value", "hello_secret").data, &key,
                                   test_alloc(PADDED_CONTENT_MAX_SIZE), &content);
  CHECK(is(fields[4],
           result == TEE_SUCCESS && content.payload.size == 0 ? "malformed" : verdict(result)));
  const struct bytes unit = TEXT_BYTES("72 bpm");
  CHECK(content.payload.size == unit.size * strtoul(fields[3], NULL, 10));
  for (size_t at = 0; at < content.payload.size; at += unit.size) {
    CHECK(same_bytes(content.payload.data + at, unit.data, unit.size));
  }
  aead_destroy(&aead);
}

TEST(content_states_its_payloads_size_and_not_its_paddings) {
  uint8_t *buffer = test_alloc(PADDED_CONTENT_MAX_SIZE);
  CHECK(content_around(buffer, 0x102, 30).size == CONTENT_PREFIX_SIZE + 0x102 + 30);
  CHECK(bytes_equal(BYTES(buffer, CONTENT_PREFIX_SIZE), TEXT_BYTES("\0\0\0\0\1\2")));
}

TEST(filters_and_matches_agree_with_the_vectors) {
  vectors_each("filter", check_filter);
  vectors_each("match", check_match);
}

TEST(grants_agree_with_the_vectors) {
  vectors_each("grant", check_grant);
  vectors_each("right", check_right);
  vectors_each("start", check_start);
  vectors_each("level", check_level);
}

TEST(time_answers_agree_with_the_vectors) {
  vectors_each("time", check_time);
}

TEST(hellos_agree_with_the_vectors) {
  vectors_each("hello", check_hello);
}

TEST(envelopes_agree_with_the_vectors) {
  vectors_each("envelope", check_envelope);
  vectors_each("message", check_message);
}

TEST(the_relays_keys_agree_with_the_vectors) {
  struct relay *relay = new_relay();
  const struct identity *identity = &relay->identity;
  CHECK(bytes_equal(ARRAY_BYTES(identity->key_pair.public_key), vector("value", "relay_public")));
  struct envelope_destination first_epoch;
  CHECK(storage_destination(&relay->storage, identity, 0, &first_epoch) == TEE_SUCCESS);
  CHECK(bytes_equal(BYTES(first_epoch.secret, SECRET_SIZE), vector("value", "storage_secret")));
  CHECK(bytes_equal(BYTES(first_epoch.key_id, KEY_ID_SIZE), vector("value", "storage_key_id")));
  relay_destroy(relay);
}
