/* SAVE and LOAD, over the simulator's storage in a folder that lasts for one test. */
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fake_tee.h"
#include "fixture.h"
#include "harness.h"
#include "key_store.h"
#include "optee_limits.h"
#include "runtime/runtime.h"
#include "vectors.h"

#define FOLDER_TEMPLATE "target/test/storage-XXXXXX"

static char folder[sizeof(FOLDER_TEMPLATE)];

static enum relay_status on_slot(struct relay *relay, enum relay_operation code,
                                 struct bytes argument) {
  return operate(relay, code, join(from_hex("0007"), argument)).status;
}

static enum relay_status save(struct relay *relay) {
  return on_slot(relay, RELAY_OP_SAVE, vector("hello", "valid"));
}

static enum relay_status load(struct relay *relay) {
  return on_slot(relay, RELAY_OP_LOAD, vector("value", "key_id"));
}

/* The vectors' key is in storage, and not in the cache. */
static struct relay *relay_with_a_saved_key(void) {
  memcpy(folder, FOLDER_TEMPLATE, sizeof(folder));
  CHECK(mkdtemp(folder) != NULL);
  runtime_state_folder = open(folder, O_DIRECTORY | O_CLOEXEC);
  struct relay *relay = ready_relay();
  key_cache_clear(&relay->keys);
  CHECK(save(relay) == RELAY_OK && relay->keys.count == 0);
  return relay;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
  (void)status, (void)type, (void)place;
  return remove(path);
}

static void finish(struct relay *relay) {
  relay_destroy(relay);
  CHECK(close(runtime_state_folder) == 0 && nftw(folder, remove_entry, 4, FTW_DEPTH) == 0);
  runtime_state_folder = -1;
}

TEST(a_record_opens_under_its_own_key_id_only) {
  struct relay *relay = relay_with_a_saved_key();
  CHECK(on_slot(relay, RELAY_OP_LOAD, BYTES(test_alloc(KEY_ID_SIZE), KEY_ID_SIZE)) ==
        RELAY_UNKNOWN_KEY);
  CHECK(relay->keys.count == 0 && load(relay) == RELAY_OK);
  CHECK(operate(relay, RELAY_OP_IN, in_body()).status == RELAY_OK);
  finish(relay);
}

TEST(a_record_opens_under_no_other_root_and_on_no_other_device) {
  struct relay *relay = relay_with_a_saved_key();
  const uint8_t *zeros = test_alloc(32);
  const uint8_t *others[][2] = {{vector("value", "device_secret").data, zeros},
                                {zeros, vector("value", "root_public").data}};
  for (size_t i = 0; i < COUNT_OF(others); i++) {
    struct relay *other = NULL;
    CHECK(relay_create(others[i][0], others[i][1], RELAY_MAX_KEYS, &other) == TEE_SUCCESS);
    CHECK(load(other) == RELAY_UNKNOWN_KEY);
    relay_destroy(other);
  }
  finish(relay);
}

/* The nonce is zero, so only the salt keeps two records from sharing a key stream. */
TEST(no_two_records_share_a_key) {
  struct relay *relay = relay_with_a_saved_key();
  const uint8_t *first = test_copy(ARRAY_BYTES(relay->aead.sealing.key));
  CHECK(save(relay) == RELAY_OK);
  CHECK(!same_bytes(first, relay->aead.sealing.key, AEAD_KEY_SIZE));
  finish(relay);
}

TEST(a_records_plaintext_outlasts_neither_operation) {
  const uint8_t *zeros = test_alloc(CONTENT_MAX_SIZE);
  struct relay *relay = relay_with_a_saved_key();
  CHECK(same_bytes(relay->content, zeros, CONTENT_MAX_SIZE));
  CHECK(load(relay) == RELAY_OK && same_bytes(relay->content, zeros, CONTENT_MAX_SIZE));
  finish(relay);
}

static void watch(struct bytes secret) {
  fake_tee.watched = BYTES(test_copy(secret), secret.size);
  fake_tee.watched_wipes = 0;
}

TEST(copies_of_a_secret_and_of_a_records_key_are_wiped_from_the_stack) {
  struct relay *relay = relay_with_a_saved_key();
  watch(ARRAY_BYTES(relay->aead.sealing.key));
  CHECK(load(relay) == RELAY_OK && fake_tee.watched_wipes == 2); /* In HKDF and in its caller. */
  watch(ARRAY_BYTES(relay->keys.newest->secret));
  CHECK(save(relay) == RELAY_OK && fake_tee.watched_wipes == 2); /* The hello's and the record's. */
  key_cache_clear(&relay->keys);
  fake_tee.watched_wipes = 0;
  CHECK(operate(relay, RELAY_OP_HELLO, vector("hello", "valid")).status == RELAY_OK);
  CHECK(fake_tee.watched_wipes == 1);
  finish(relay);
}

TEST(no_handle_outlasts_a_save_or_a_load_even_one_that_fails) {
  struct relay *relay = relay_with_a_saved_key();
  for (unsigned i = 0; i <= OPTEE_OPEN_OBJECTS; i++) {
    CHECK(key_store_save(relay, 0, test_alloc(KEY_ID_SIZE), test_alloc(SECRET_SIZE),
                         &(struct grant){0}) == TEE_SUCCESS);
    fake_tee.read_failure = TEE_ERROR_STORAGE_NOT_AVAILABLE;
    CHECK(load(relay) == RELAY_INTERNAL);
    fake_tee.read_failure = TEE_SUCCESS;
    CHECK(load(relay) == RELAY_OK);
  }
  finish(relay);
}

TEST(a_record_found_corrupt_while_it_is_read_is_unknown_and_not_closed_twice) {
  struct relay *relay = relay_with_a_saved_key();
  fake_tee.read_failure = TEE_ERROR_CORRUPT_OBJECT;
  CHECK(load(relay) == RELAY_UNKNOWN_KEY);
  finish(relay);
}
