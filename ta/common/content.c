#include "content.h"

#include "sha256.h"

static void read_content(const struct envelope *envelope, const uint8_t *buffer,
                         struct content *content) {
  struct reader reader = reader_of(BYTES(buffer, content->size));
  read_bytes16(&reader); /* The MQTT properties. */
  struct bytes payload = envelope->version == 1 ? read_rest(&reader) : read_bytes32(&reader);
  content->payload = payload.size <= PAYLOAD_MAX_SIZE ? payload : NO_BYTES;
  content->positions = read_bytes16(&reader); /* Padding, or none at all, reads as none. */
}

/* Whatever is wrong with a body that has the right hash is its publisher's doing. */
static TEE_Result open_body(const struct envelope *envelope, struct aead *aead,
                            const uint8_t ticket[BODY_TICKET_SIZE], uint8_t *buffer,
                            struct content *content) {
  struct reader reader = reader_of(BYTES(ticket, BODY_TICKET_SIZE));
  /* The key seals nothing else, so the nonce is zeros. */
  const struct aead_context context = {.key = read_bytes(&reader, AEAD_KEY_SIZE).data};
  struct bytes hash = read_bytes(&reader, SHA256_SIZE);
  content->payload_size = read_u32(&reader);
  if (content->payload_size > PAYLOAD_MAX_SIZE) {
    return TEE_SUCCESS;
  }
  struct bytes body = envelope->body;
  uint8_t digest[SHA256_SIZE];
  TRY(sha256(body, digest));
  if (!bytes_equal(hash, ARRAY_BYTES(digest))) {
    return TEE_ERROR_MAC_INVALID;
  }
  if (body.size < BODY_TICKET_SIZE + AEAD_TAG_SIZE ||
      body.size > PADDED_CONTENT_MAX_SIZE + AEAD_TAG_SIZE) {
    return TEE_SUCCESS;
  }
  content->size = body.size - AEAD_TAG_SIZE;
  TEE_Result result = aead_open(aead, &context, body, buffer);
  aead_forget_keys(aead);
  if (result == TEE_SUCCESS) {
    read_content(envelope, buffer, content);
    content->payload = content->payload.size == content->payload_size ? content->payload : NO_BYTES;
  }
  return result == TEE_ERROR_MAC_INVALID ? TEE_SUCCESS : result;
}

TEE_Result content_open(const struct envelope *envelope, struct aead *aead,
                        const uint8_t secret[SECRET_SIZE], struct opening_key *key,
                        uint8_t buffer[PADDED_CONTENT_MAX_SIZE], struct content *content) {
  *content = (struct content){.size = envelope->content_size};
  TRY(envelope_open(envelope, aead, secret, key, buffer));
  if ((envelope->flags & FLAG_BODY) == 0) {
    read_content(envelope, buffer, content);
    content->payload_size = (uint32_t)content->payload.size;
    return TEE_SUCCESS;
  }
  uint8_t ticket[BODY_TICKET_SIZE];
  TEE_MemMove(ticket, buffer, sizeof(ticket));
  TEE_Result result = open_body(envelope, aead, ticket, buffer, content);
  wipe(ticket, sizeof(ticket));
  return result;
}

struct bytes content_around(uint8_t buffer[PADDED_CONTENT_MAX_SIZE], size_t payload_size,
                            size_t padding) {
  struct writer prefix = writer_of(buffer, CONTENT_PREFIX_SIZE);
  write_u16(&prefix, 0);
  write_u32(&prefix, (uint32_t)payload_size);
  return BYTES(buffer, CONTENT_PREFIX_SIZE + payload_size + padding);
}
