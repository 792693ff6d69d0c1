/* The operations that carry no message: identity, time and keys. */
#include "hello.h"
#include "key_store.h"
#include "operations.h"

enum relay_status relay_identity(struct relay *relay, struct bytes body, struct writer *answer) {
  if (body.size != 0) {
    return RELAY_MALFORMED;
  }
  if (!writer_has_room(answer, X25519_SIZE)) {
    return RELAY_NO_SPACE;
  }
  write_bytes(answer, ARRAY_BYTES(relay->identity.key_pair.public_key));
  return RELAY_OK;
}

enum relay_status relay_time_nonce(struct relay *relay, struct bytes body, struct writer *answer) {
  if (body.size != 0) {
    return RELAY_MALFORMED;
  }
  if (!writer_has_room(answer, TIME_NONCE_SIZE)) {
    return RELAY_NO_SPACE;
  }
  trusted_clock_challenge(&relay->clock);
  write_bytes(answer, ARRAY_BYTES(relay->clock.nonce));
  return RELAY_OK;
}

enum relay_status relay_time_set(struct relay *relay, struct bytes body, struct writer *answer) {
  (void)answer;
  TEE_Result result = trusted_clock_set(&relay->clock, &relay->root, body);
  return result == TEE_ERROR_BAD_STATE ? RELAY_STALE_NONCE : status_of(result);
}

/* What a hello gives, once every check has passed. The grant borrows from the hello. */
struct opened_hello {
  struct grant grant;
  uint8_t key_id[KEY_ID_SIZE];
  uint8_t secret[SECRET_SIZE];
};

/* The caller wipes `opened`, whatever the result. */
static enum relay_status open_hello(struct relay *relay, struct bytes encoded,
                                    struct opened_hello *opened) {
  struct hello hello;
  if (!hello_parse(encoded, &hello)) {
    return RELAY_MALFORMED;
  }
  uint64_t now = 0;
  if (!trusted_clock_now(&relay->clock, &now)) {
    return RELAY_NO_TIME;
  }
  TEE_Result result = hello_verify(&hello, &relay->root, &opened->grant);
  if (result != TEE_SUCCESS) {
    return status_of(result);
  }
  if (!same_bytes(opened->grant.relay_key, relay->identity.key_pair.public_key, X25519_SIZE)) {
    return RELAY_WRONG_RELAY;
  }
  if (now >= opened->grant.expires_at) {
    return RELAY_GRANT_EXPIRED;
  }
  result = hello_key_id(&hello, opened->key_id);
  if (result == TEE_SUCCESS) {
    result = hello_open(&hello, &relay->aead, &relay->identity.key_pair, opened->secret);
  }
  return status_of(result);
}

enum relay_status relay_hello(struct relay *relay, struct bytes body, struct writer *answer) {
  struct opened_hello opened;
  enum relay_status status = open_hello(relay, body, &opened);
  if (status == RELAY_OK && !writer_has_room(answer, KEY_ID_SIZE)) {
    status = RELAY_NO_SPACE;
  }
  if (status == RELAY_OK) {
    status = status_of(key_cache_put(&relay->keys, opened.key_id, opened.secret, &opened.grant));
  }
  if (status == RELAY_OK) {
    write_bytes(answer, ARRAY_BYTES(opened.key_id));
  }
  wipe(&opened, sizeof(opened));
  return status;
}

/* It takes the hello, so that the key need not be in the cache, and pushes no other out. */
enum relay_status relay_save(struct relay *relay, struct bytes body, struct writer *answer) {
  (void)answer;
  struct reader reader = reader_of(body);
  uint16_t slot = read_u16(&reader);
  struct opened_hello opened;
  enum relay_status status = open_hello(relay, read_rest(&reader), &opened);
  if (status == RELAY_OK) {
    status = status_of(key_store_save(relay, slot, opened.key_id, opened.secret, &opened.grant));
  }
  wipe(&opened, sizeof(opened));
  return status;
}

/* The record holds its grant's expiry, which each message is checked against. */
enum relay_status relay_load(struct relay *relay, struct bytes body, struct writer *answer) {
  (void)answer;
  struct reader reader = reader_of(body);
  uint16_t slot = read_u16(&reader);
  const uint8_t *key_id = read_bytes(&reader, KEY_ID_SIZE).data;
  if (!reader_finish(&reader)) {
    return RELAY_MALFORMED;
  }
  TEE_Result result = key_store_load(relay, slot, key_id);
  return result == TEE_ERROR_ITEM_NOT_FOUND ? RELAY_UNKNOWN_KEY : status_of(result);
}

enum relay_status relay_forget(struct relay *relay, struct bytes body, struct writer *answer) {
  (void)answer;
  if (body.size != KEY_ID_SIZE) {
    return RELAY_MALFORMED;
  }
  key_cache_remove(&relay->keys, body.data);
  aead_forget_keys(&relay->aead);
  return RELAY_OK;
}
