/* The operations that carry no message: identity, time and keys. */
#include "hello.h"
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

static TEE_Result load_key(struct relay *relay, const struct hello *hello,
                           const struct grant *grant, uint8_t key_id[KEY_ID_SIZE]) {
  TRY(hello_key_id(hello, key_id));
  uint8_t secret[SECRET_SIZE];
  TEE_Result result = hello_open(hello, &relay->aead, &relay->identity.key_pair, secret);
  if (result == TEE_SUCCESS) {
    result = key_cache_put(&relay->keys, key_id, secret, grant);
  }
  wipe(secret, sizeof(secret));
  return result;
}

enum relay_status relay_hello(struct relay *relay, struct bytes body, struct writer *answer) {
  struct hello hello;
  if (!hello_parse(body, &hello)) {
    return RELAY_MALFORMED;
  }
  uint64_t now = 0;
  if (!trusted_clock_now(&relay->clock, &now)) {
    return RELAY_NO_TIME;
  }
  struct grant grant;
  TEE_Result result = hello_verify(&hello, &relay->root, &grant);
  if (result != TEE_SUCCESS) {
    return status_of(result);
  }
  if (!same_bytes(grant.relay_key, relay->identity.key_pair.public_key, X25519_SIZE)) {
    return RELAY_WRONG_RELAY;
  }
  if (now >= grant.expires_at) {
    return RELAY_GRANT_EXPIRED;
  }
  if (!writer_has_room(answer, KEY_ID_SIZE)) {
    return RELAY_NO_SPACE;
  }
  uint8_t key_id[KEY_ID_SIZE];
  result = load_key(relay, &hello, &grant, key_id);
  if (result == TEE_SUCCESS) {
    write_bytes(answer, ARRAY_BYTES(key_id));
  }
  return status_of(result);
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
