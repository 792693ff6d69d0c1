#include "fixture.h"

#include "batch.h"
#include "fake_tee.h"
#include "harness.h"
#include "vectors.h"
#include "writer.h"

#define RESPONSE_SIZE 512

struct trust_root vector_root(void) {
  struct trust_root root = {0};
  TEE_MemMove(root.public_key, vector("value", "root_public").data, ED25519_KEY_SIZE);
  return root;
}

struct bytes join(struct bytes first, struct bytes second) {
  struct writer writer = writer_of(test_alloc(first.size + second.size), first.size + second.size);
  write_bytes(&writer, first);
  write_bytes(&writer, second);
  return BYTES(writer.buffer, writer.size);
}

struct bytes with_topic(const char *topic, struct bytes envelope) {
  struct bytes text = test_text(topic);
  const uint8_t length[] = {(uint8_t)(text.size >> 8U), (uint8_t)text.size};
  return join(join(ARRAY_BYTES(length), text), envelope);
}

struct relay *new_relay(void) {
  struct relay *relay = NULL;
  CHECK(relay_create(vector("value", "device_secret").data, vector("value", "root_public").data,
                     RELAY_MAX_KEYS, &relay) == TEE_SUCCESS);
  return relay;
}

void expect_vector_nonce(struct trusted_clock *clock) {
  trusted_clock_challenge(clock);
  TEE_MemMove(clock->nonce, vector("value", "time_nonce").data, TIME_NONCE_SIZE);
}

struct relay *ready_relay(void) {
  struct relay *relay = new_relay();
  expect_vector_nonce(&relay->clock);
  CHECK(operate(relay, RELAY_OP_TIME_SET, vector("time", "valid")).status == RELAY_OK);
  CHECK(operate(relay, RELAY_OP_HELLO, vector("hello", "valid")).status == RELAY_OK);
  return relay;
}

void move_time_to(const struct relay *relay, uint64_t time) {
  CHECK(time >= relay->clock.signed_time);
  fake_tee.monotonic_ms = relay->clock.signed_time_asked_at + (time - relay->clock.signed_time);
}

struct outcome operate(struct relay *relay, enum relay_operation code, struct bytes body) {
  struct writer request = writer_of(test_alloc(8 + body.size), 8 + body.size);
  write_u8(&request, RELAY_BATCH_VERSION);
  write_u16(&request, 1);
  write_u8(&request, (uint8_t)code);
  write_u32(&request, (uint32_t)body.size);
  write_bytes(&request, body);

  uint8_t *response = test_alloc(RESPONSE_SIZE);
  size_t size = RESPONSE_SIZE;
  CHECK(batch_run(relay, BYTES(request.buffer, request.size), response, &size) == TEE_SUCCESS);
  struct reader reader = reader_of(BYTES(response, size));
  CHECK(read_u16(&reader) == 1);
  struct outcome outcome = {.shared = {response, RESPONSE_SIZE}};
  outcome.status = (enum relay_status)read_u8(&reader);
  outcome.answer = read_bytes32(&reader);
  CHECK(reader_finish(&reader));
  return outcome;
}

struct bytes in_body(void) {
  return with_topic(VECTOR_TOPIC, vector("envelope", "up"));
}

struct bytes out_body(void) {
  return join(vector("value", "key_id"), with_topic(VECTOR_TOPIC, vector("envelope", "stored")));
}
