/* What the contract suite cannot reach from outside: exact times, counters, memory and failures. */
#include <string.h>

#include "batch.h"
#include "fake_tee.h"
#include "fixture.h"
#include "harness.h"
#include "vectors.h"
#include "writer.h"

static struct envelope parsed(struct bytes encoded, enum leg leg) {
  struct envelope envelope;
  CHECK(envelope_parse(with_topic(VECTOR_TOPIC, encoded), leg, &envelope));
  return envelope;
}

static bool is_zero(const uint8_t *data, size_t size) {
  return same_bytes(data, test_alloc(size), size);
}

TEST(a_grant_is_live_until_the_millisecond_before_it_expires) {
  struct relay *relay = ready_relay();
  uint64_t expiry = relay->keys.newest->expires_at;
  move_time_to(relay, expiry - 1);
  CHECK(operate(relay, RELAY_OP_HELLO, vector("hello", "valid")).status == RELAY_OK);
  CHECK(operate(relay, RELAY_OP_IN, in_body()).status == RELAY_OK);
  move_time_to(relay, expiry);
  CHECK(operate(relay, RELAY_OP_HELLO, vector("hello", "valid")).status == RELAY_GRANT_EXPIRED);
  CHECK(operate(relay, RELAY_OP_IN, in_body()).status == RELAY_GRANT_EXPIRED);
  CHECK(operate(relay, RELAY_OP_OUT, out_body()).status == RELAY_GRANT_EXPIRED);
  relay_destroy(relay);
}

TEST(a_time_answer_must_come_within_a_minute) {
  struct relay *relay = new_relay();
  expect_vector_nonce(&relay->clock);
  fake_tee.monotonic_ms += 60001;
  CHECK(operate(relay, RELAY_OP_TIME_SET, vector("time", "valid")).status == RELAY_STALE_NONCE);
  expect_vector_nonce(&relay->clock);
  fake_tee.monotonic_ms += 60000;
  CHECK(operate(relay, RELAY_OP_TIME_SET, vector("time", "valid")).status == RELAY_OK);
  relay_destroy(relay);
}

TEST(a_message_is_delivered_until_the_millisecond_before_it_expires) {
  struct relay *relay = ready_relay();
  uint64_t expiry = parsed(vector("envelope", "stored"), LEG_STORED).expires_at;
  move_time_to(relay, expiry - 1);
  CHECK(operate(relay, RELAY_OP_OUT, out_body()).status == RELAY_OK);
  move_time_to(relay, expiry);
  CHECK(operate(relay, RELAY_OP_OUT, out_body()).status == RELAY_MESSAGE_EXPIRED);
  relay_destroy(relay);
}

/* The vectors' message as it would be stored without its retain flag, which exempts it. */
static struct bytes unretained_out_body(struct relay *relay) {
  const size_t flags_at = 4 + 2 + KEY_ID_SIZE + SALT_SIZE + 8;
  struct bytes retained = vector("envelope", "stored");
  uint8_t *changed = test_copy(retained);
  changed[flags_at] = 0;
  struct envelope envelope = parsed(BYTES(changed, retained.size), LEG_STORED);
  struct envelope_destination storage;
  CHECK(storage_destination(&relay->storage, &relay->identity, 0, &storage) == TEE_SUCCESS);
  uint8_t *stored = test_alloc(retained.size);
  CHECK(envelope_reseal(&envelope, vector("value", "content").data, &relay->aead, &storage,
                        stored) == TEE_SUCCESS);
  return join(vector("value", "key_id"), with_topic(VECTOR_TOPIC, BYTES(stored, retained.size)));
}

static struct bytes reading(const char *filter, uint64_t start) {
  struct bytes text = test_text(filter);
  struct writer writer = writer_of(test_alloc(11 + text.size), 11 + text.size);
  write_u8(&writer, ALLOW_SUBSCRIBE);
  write_u64(&writer, start);
  write_u16(&writer, (uint16_t)text.size);
  write_bytes(&writer, text);
  return BYTES(writer.buffer, writer.size);
}

static enum relay_status delivery_under(struct bytes rules) {
  struct relay *relay = ready_relay();
  const struct grant grant = {.expires_at = UINT64_MAX, .policy.rules = rules};
  CHECK(key_cache_put(&relay->keys, vector("value", "key_id").data, test_alloc(SECRET_SIZE),
                      &grant) == TEE_SUCCESS);
  enum relay_status status = operate(relay, RELAY_OP_OUT, unretained_out_body(relay)).status;
  relay_destroy(relay);
  return status;
}

TEST(the_first_topic_start_that_matches_opens_a_topic_from_its_millisecond) {
  uint64_t sent_at = parsed(vector("envelope", "stored"), LEG_STORED).sent_at;
  struct bytes rule = reading("ward/#", sent_at + 1);
  struct bytes in_time = reading("ward/3/#", TOPIC_START_BIT + sent_at);
  struct bytes too_late = reading("ward/+/bed1/#", TOPIC_START_BIT + sent_at + 1);
  struct bytes elsewhere = reading("ward/4/#", TOPIC_START_BIT);
  CHECK(delivery_under(join(rule, elsewhere)) == RELAY_BEFORE_RIGHT);
  CHECK(delivery_under(join(rule, join(in_time, too_late))) == RELAY_OK);
  CHECK(delivery_under(join(rule, join(too_late, in_time))) == RELAY_BEFORE_RIGHT);
}

TEST(a_topic_start_neither_gives_a_right_nor_delays_one) {
  CHECK(delivery_under(reading("ward/#", TOPIC_START_BIT)) == RELAY_NOT_AUTHORIZED);
  struct bytes late = reading("ward/#", TOPIC_START_BIT + (2 * VECTOR_TIME));
  CHECK(delivery_under(join(late, reading("ward/#", 0))) == RELAY_OK);
}

TEST(a_message_may_be_sixty_seconds_ahead_and_no_more) {
  struct relay *relay = ready_relay();
  relay->clock.signed_time = parsed(vector("envelope", "up"), LEG_UP).sent_at - 60001;
  CHECK(operate(relay, RELAY_OP_IN, in_body()).status == RELAY_FROM_FUTURE);
  fake_tee.monotonic_ms++;
  CHECK(operate(relay, RELAY_OP_IN, in_body()).status == RELAY_OK);
  relay_destroy(relay);
}

TEST(time_counts_from_the_nonce_and_a_new_nonce_leaves_it_alone) {
  struct relay *relay = new_relay();
  expect_vector_nonce(&relay->clock);
  fake_tee.monotonic_ms += 7000;
  CHECK(operate(relay, RELAY_OP_TIME_SET, vector("time", "valid")).status == RELAY_OK);
  fake_tee.monotonic_ms += 500;
  CHECK(operate(relay, RELAY_OP_TIME_NONCE, NO_BYTES).status == RELAY_OK);
  uint64_t now = 0;
  CHECK(trusted_clock_now(&relay->clock, &now) && now == VECTOR_TIME + 7500);
  relay_destroy(relay);
}

TEST(a_monotonic_clock_that_has_run_backwards_gives_no_time) {
  struct relay *relay = ready_relay();
  fake_tee.monotonic_ms--;
  CHECK(operate(relay, RELAY_OP_IN, in_body()).status == RELAY_NO_TIME);
  relay_destroy(relay);
}

TEST(the_last_counter_is_followed_by_a_fresh_salt_and_key) {
  struct relay *relay = ready_relay();
  struct envelope first = parsed(operate(relay, RELAY_OP_IN, in_body()).answer, LEG_STORED);
  relay->storage.sealing.next_counter = COUNTER_LIMIT - 1;
  struct envelope last = parsed(operate(relay, RELAY_OP_IN, in_body()).answer, LEG_STORED);
  struct bytes renewed = operate(relay, RELAY_OP_IN, in_body()).answer;
  struct envelope next = parsed(renewed, LEG_STORED);
  CHECK(last.counter == COUNTER_LIMIT - 1 && same_bytes(first.salt, last.salt, SALT_SIZE));
  CHECK(next.counter == 0 && !same_bytes(first.salt, next.salt, SALT_SIZE));
  struct bytes delivery = join(vector("value", "key_id"), with_topic(VECTOR_TOPIC, renewed));
  CHECK(operate(relay, RELAY_OP_OUT, delivery).status == RELAY_OK);
  relay_destroy(relay);
}

TEST(the_storage_key_changes_with_the_week_and_older_messages_still_open) {
  struct relay *relay = ready_relay();
  uint64_t next_week = ((VECTOR_TIME / RELAY_EPOCH_MS) + 1) * RELAY_EPOCH_MS;
  relay->keys.newest->expires_at = UINT64_MAX;
  move_time_to(relay, next_week - 1);
  struct envelope before = parsed(operate(relay, RELAY_OP_IN, in_body()).answer, LEG_STORED);
  struct storage_secret old = relay->storage.current;
  move_time_to(relay, next_week);
  struct envelope after = parsed(operate(relay, RELAY_OP_IN, in_body()).answer, LEG_STORED);

  CHECK(!same_bytes(old.value, relay->storage.current.value, SECRET_SIZE));
  CHECK(!same_bytes(before.key_id, after.key_id, KEY_ID_SIZE));
  CHECK(after.counter == 0 && !same_bytes(before.salt, after.salt, SALT_SIZE));
  uint8_t *content = test_alloc(after.content_size);
  struct opening_key key = {0};
  CHECK(envelope_open(&after, &relay->aead, old.value, &key, content) == TEE_ERROR_MAC_INVALID);
  CHECK(storage_open(&relay->storage, &relay->identity, &before, &relay->aead, content) ==
        TEE_SUCCESS);
  relay_destroy(relay);
}

TEST(an_envelope_that_names_another_epoch_spoils_no_opening_key) {
  struct relay *relay = ready_relay();
  struct envelope real = parsed(vector("envelope", "stored"), LEG_STORED);
  struct envelope forged = real;
  uint8_t *other_epoch = test_copy(BYTES(real.key_id, KEY_ID_SIZE));
  other_epoch[KEY_ID_SIZE - 1] ^= 1U;
  forged.key_id = other_epoch;
  CHECK(storage_open(&relay->storage, &relay->identity, &forged, &relay->aead, relay->content) ==
        TEE_ERROR_MAC_INVALID);
  CHECK(operate(relay, RELAY_OP_OUT, out_body()).status == RELAY_OK);
  relay_destroy(relay);
}

TEST(a_session_caches_as_many_keys_as_it_asks_for_within_the_limit) {
  const char *const counts[] = {"0000", "1001", "00", "0002"};
  void *session = NULL;
  for (size_t i = 0; i < COUNT_OF(counts); i++) {
    struct bytes parameter = join(vector("value", "root_public"), from_hex(counts[i]));
    TEE_Param params[TEE_NUM_PARAMS] = {{.memref = {test_copy(parameter), parameter.size}}};
    CHECK(TA_OpenSessionEntryPoint(TEE_PARAM_TYPE_MEMREF_INPUT, params, &session) ==
          (i == COUNT_OF(counts) - 1 ? TEE_SUCCESS : TEE_ERROR_BAD_PARAMETERS));
  }
  struct key_cache *keys = &((struct relay *)session)->keys;
  for (uint8_t i = 0; i < 3; i++) {
    const uint8_t id[KEY_ID_SIZE] = {i};
    CHECK(key_cache_put(keys, id, test_alloc(SECRET_SIZE), &(struct grant){0}) == TEE_SUCCESS);
  }
  CHECK(keys->count == 2);
  TA_CloseSessionEntryPoint(session);
}

TEST(a_steady_stream_derives_no_keys) {
  struct relay *relay = ready_relay();
  for (int round = 0; round < 2; round++) {
    fake_tee.operations_allocated = 0;
    CHECK(operate(relay, RELAY_OP_IN, in_body()).status == RELAY_OK);
    CHECK(operate(relay, RELAY_OP_OUT, out_body()).status == RELAY_OK);
    CHECK((fake_tee.operations_allocated == 0) == (round == 1));
  }
  relay_destroy(relay);
}

static void check_nothing_lingers(struct relay *relay, enum relay_operation code, struct bytes body,
                                  enum relay_status expected) {
  struct outcome outcome = operate(relay, code, body);
  CHECK(outcome.status == expected);
  size_t written = 7 + outcome.answer.size;
  CHECK(is_zero(outcome.shared.data + written, outcome.shared.size - written));
  CHECK(memmem(outcome.shared.data, outcome.shared.size, "72 bpm", 6) == NULL);
  CHECK(is_zero(relay->content, CONTENT_MAX_SIZE));
}

TEST(plaintext_reaches_no_shared_memory_and_outlasts_no_operation) {
  struct relay *relay = ready_relay();
  struct bytes altered = with_topic(VECTOR_TOPIC, vector("envelope", "altered-tag"));
  check_nothing_lingers(relay, RELAY_OP_IN, in_body(), RELAY_OK);
  check_nothing_lingers(relay, RELAY_OP_OUT, out_body(), RELAY_OK);
  check_nothing_lingers(relay, RELAY_OP_IN, altered, RELAY_NOT_AUTHENTIC);
  relay->keys.newest->rules.count = 0;
  check_nothing_lingers(relay, RELAY_OP_IN, in_body(), RELAY_NOT_AUTHORIZED);
  check_nothing_lingers(relay, RELAY_OP_OUT, out_body(), RELAY_NOT_AUTHORIZED);
  relay_destroy(relay);
}

TEST(forgetting_a_key_clears_the_cipher_too) {
  struct relay *relay = ready_relay();
  CHECK(operate(relay, RELAY_OP_OUT, out_body()).status == RELAY_OK);
  CHECK(!is_zero(relay->aead.sealing.key, AEAD_KEY_SIZE));
  CHECK(operate(relay, RELAY_OP_FORGET, vector("value", "key_id")).status == RELAY_OK);
  CHECK(is_zero(relay->aead.sealing.key, AEAD_KEY_SIZE));
  relay_destroy(relay);
}

/* Fails each of the operation's allocations in turn. */
static void check_failures(enum relay_operation code, struct bytes body, TEE_Result failure,
                           enum relay_status expected) {
  for (unsigned failing = 1;; failing++) {
    struct relay *relay = ready_relay();
    fake_tee.failure = failure;
    fake_tee.failing_allocation = fake_tee.operations_allocated + failing;
    enum relay_status status = operate(relay, code, body).status;
    bool failed = fake_tee.operations_allocated >= fake_tee.failing_allocation;
    fake_tee.failing_allocation = 0;
    CHECK(status == (failed ? expected : RELAY_OK));
    CHECK(operate(relay, code, body).status == RELAY_OK);
    relay_destroy(relay);
    if (!failed) {
      CHECK(failing > 1);
      return;
    }
  }
}

TEST(a_failure_in_the_tee_denies_and_a_retry_succeeds) {
  check_failures(RELAY_OP_HELLO, vector("hello", "valid"), TEE_ERROR_GENERIC, RELAY_INTERNAL);
  check_failures(RELAY_OP_IN, in_body(), TEE_ERROR_GENERIC, RELAY_INTERNAL);
  check_failures(RELAY_OP_OUT, out_body(), TEE_ERROR_OUT_OF_MEMORY, RELAY_NO_SPACE);
}

TEST(a_relay_that_cannot_start_frees_what_it_took) {
  const uint8_t *zeros = test_alloc(32);
  struct relay *relay = NULL;
  unsigned failing = 0;
  while (relay == NULL) {
    fake_tee = (struct fake_tee){.failing_allocation = ++failing, .failure = TEE_ERROR_GENERIC};
    TEE_Result result = relay_create(zeros, zeros, RELAY_MAX_KEYS, &relay);
    CHECK(result == (relay == NULL ? TEE_ERROR_GENERIC : TEE_SUCCESS));
  }
  CHECK(failing > 2);
  relay_destroy(relay);
}

TEST(the_entry_points_refuse_other_types_and_null_references) {
  const uint32_t input = TEE_PARAM_TYPE_MEMREF_INPUT;
  const uint32_t both = input | TEE_PARAM_TYPE_MEMREF_OUTPUT << 4U;
  uint8_t *buffer = test_alloc(32);
  TEE_Param backed[TEE_NUM_PARAMS] = {{.memref = {buffer, 32}}, {.memref = {buffer, 32}}};
  TEE_Param no_input[TEE_NUM_PARAMS] = {{.memref = {NULL, 32}}, {.memref = {buffer, 32}}};
  TEE_Param no_output[TEE_NUM_PARAMS] = {{.memref = {buffer, 32}}, {.memref = {NULL, 32}}};
  const TEE_Result refused = TEE_ERROR_BAD_PARAMETERS;
  void *session = NULL;
  CHECK(TA_OpenSessionEntryPoint(TEE_PARAM_TYPE_VALUE_INPUT, backed, &session) == refused);
  CHECK(TA_OpenSessionEntryPoint(input, no_input, &session) == refused);
  CHECK(TA_OpenSessionEntryPoint(input, backed, &session) == TEE_SUCCESS);
  CHECK(TA_InvokeCommandEntryPoint(session, RELAY_COMMAND_BATCH, input, backed) == refused);
  CHECK(TA_InvokeCommandEntryPoint(session, RELAY_COMMAND_BATCH, both, no_input) == refused);
  CHECK(TA_InvokeCommandEntryPoint(session, RELAY_COMMAND_BATCH, both, no_output) == refused);
  TA_CloseSessionEntryPoint(session);
}

TEST(nothing_runs_unless_the_response_can_hold_every_status) {
  struct relay *relay = ready_relay();
  struct bytes forget = join(from_hex("0100010700000010"), vector("value", "key_id"));
  size_t size = 6;
  CHECK(batch_run(relay, forget, test_alloc(size), &size) == TEE_ERROR_SHORT_BUFFER);
  CHECK(size == 7 && relay->keys.count == 1);
  CHECK(batch_run(relay, forget, test_alloc(size), &size) == TEE_SUCCESS);
  CHECK(size == 7 && relay->keys.count == 0);
  relay_destroy(relay);
}

static void check_every_change_is_refused(struct relay *relay, enum relay_operation code,
                                          struct bytes body) {
  uint8_t *changed = test_copy(body);
  for (size_t at = 0; at < body.size; at++) {
    CHECK(operate(relay, code, BYTES(body.data, at)).status != RELAY_OK);
    for (unsigned bit = 0; bit < 8; bit++) {
      changed[at] = (uint8_t)(body.data[at] ^ 1U << bit);
      CHECK(operate(relay, code, BYTES(changed, body.size)).status != RELAY_OK);
    }
    changed[at] = body.data[at];
  }
  CHECK(operate(relay, code, body).status == RELAY_OK);
}

TEST(every_truncation_and_every_flipped_bit_is_refused) {
  struct relay *relay = ready_relay();
  expect_vector_nonce(&relay->clock);
  check_every_change_is_refused(relay, RELAY_OP_TIME_SET, vector("time", "valid"));
  check_every_change_is_refused(relay, RELAY_OP_HELLO, vector("hello", "valid"));
  check_every_change_is_refused(relay, RELAY_OP_IN, in_body());
  check_every_change_is_refused(relay, RELAY_OP_OUT, out_body());
  relay_destroy(relay);
}
