/* Tells the authorization server which device, builds and keys these are. See
 * docs/internals/tee.md. */
#include "build.h"
#include "curve25519_checks.h"
#include "hkdf.h"
#include "operations.h"
#include "stream_ta.h"

#define TAG_SIZE 32
#define ENDORSEMENT_MAX_SIZE \
  (4 + ED25519_KEY_SIZE + (2 * X25519_SIZE) + 1 + (2 * TA_DESCRIPTION_SIZE) + (2 * TAG_SIZE))

/* Only a signed TA runs under a UUID, and the host has no part in a call from one TA to another. */
static TEE_Result describe_stream_ta(const struct relay *relay, struct bytes wrapped,
                                     uint8_t description[TA_DESCRIPTION_SIZE]) {
  /* A memory reference is not const, so both inputs are copied. */
  uint8_t input[WRAPPED_IDENTITY_SIZE];
  TEE_MemMove(input, relay->root.public_key, ED25519_KEY_SIZE);
  TEE_Param params[TEE_NUM_PARAMS] = {{.memref = {input, ED25519_KEY_SIZE}}};
  static const TEE_UUID STREAM_TA = STREAM_TA_UUID;
  TEE_TASessionHandle session = TEE_HANDLE_NULL;
  TRY(TEE_OpenTASession(&STREAM_TA, TEE_TIMEOUT_INFINITE, TEE_PARAM_TYPE_MEMREF_INPUT, params,
                        &session, NULL));

  TEE_MemMove(input, wrapped.data, sizeof(input));
  params[0] = (TEE_Param){.memref = {input, sizeof(input)}};
  params[1].memref.buffer = description;
  params[1].memref.size = TA_DESCRIPTION_SIZE;
  uint32_t types = TEE_PARAM_TYPES(TEE_PARAM_TYPE_MEMREF_INPUT, TEE_PARAM_TYPE_MEMREF_OUTPUT,
                                   TEE_PARAM_TYPE_NONE, TEE_PARAM_TYPE_NONE);
  TEE_Result result = TEE_InvokeTACommand(session, TEE_TIMEOUT_INFINITE, STREAM_COMMAND_DESCRIBE,
                                          types, params, NULL);
  TEE_CloseTASession(session);
  return result;
}

/*
 * The host may pass a hello's `enc` as the challenge. It then gets a one-way function of that
 * agreement, under another salt and label than HPKE's, which says nothing of the hello's keys.
 */
static TEE_Result write_tag(struct writer *writer, struct bytes statement, struct bytes label,
                            const struct x25519_key_pair *key, const uint8_t *challenge) {
  uint8_t shared[X25519_SIZE];
  uint8_t tag[TAG_SIZE];
  TEE_Result result = x25519_agree(key, challenge, shared);
  if (result == TEE_SUCCESS) {
    result = hkdf(ARRAY_BYTES(shared), statement, label, tag, sizeof(tag));
  }
  if (result == TEE_SUCCESS) {
    write_bytes(writer, ARRAY_BYTES(tag));
  }
  wipe(shared, sizeof(shared));
  return result;
}

static TEE_Result write_endorsement(struct writer *writer, const struct relay *relay,
                                    const struct x25519_key_pair *device, const uint8_t *challenge,
                                    struct bytes wrapped) {
  const struct x25519_key_pair *own = &relay->identity.key_pair;
  write_bytes(writer, TEXT_BYTES("PRI\x01"));
  write_bytes(writer, ARRAY_BYTES(relay->root.public_key));
  write_bytes(writer, BYTES(challenge, X25519_SIZE));
  write_bytes(writer, ARRAY_BYTES(device->public_key));
  write_u8(writer, wrapped.size == 0 ? 1 : 2);
  write_description(writer, ROLE_RELAY, own->public_key);
  if (wrapped.size != 0) {
    uint8_t description[TA_DESCRIPTION_SIZE] = {0};
    TRY(describe_stream_ta(relay, wrapped, description));
    write_bytes(writer, ARRAY_BYTES(description));
  }
  struct bytes statement = BYTES(writer->buffer, writer->size);
  TRY(write_tag(writer, statement, TEXT_BYTES("propolis device tag v1"), device, challenge));
  return write_tag(writer, statement, TEXT_BYTES("propolis relay tag v1"), own, challenge);
}

enum relay_status relay_endorse(struct relay *relay, struct bytes body, struct writer *answer) {
  struct reader reader = reader_of(body);
  const uint8_t *challenge = read_bytes(&reader, X25519_SIZE).data;
  struct bytes wrapped = read_rest(&reader);
  if (!reader_finish(&reader) || (wrapped.size != 0 && wrapped.size != WRAPPED_IDENTITY_SIZE) ||
      x25519_key_has_low_order(challenge)) {
    return RELAY_MALFORMED;
  }
  if (!writer_has_room(answer, ENDORSEMENT_MAX_SIZE)) {
    return RELAY_NO_SPACE;
  }
  /* In private memory, or the host could change the statement before it is tagged. */
  uint8_t endorsement[ENDORSEMENT_MAX_SIZE];
  struct writer writer = writer_of(endorsement, sizeof(endorsement));
  struct x25519_key_pair device;
  TEE_Result result = identity_device_key(&relay->identity, &device);
  if (result == TEE_SUCCESS) {
    result = write_endorsement(&writer, relay, &device, challenge, wrapped);
  }
  wipe(&device, sizeof(device));
  if (result == TEE_SUCCESS) {
    write_bytes(answer, BYTES(endorsement, writer.size));
  }
  return status_of(result);
}
