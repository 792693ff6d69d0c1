#include "envelope.h"

#include "hkdf.h"
#include "policy.h"

#define KNOWN_FLAGS (FLAG_RETAIN | FLAG_WILL | FLAG_EMPTY_PAYLOAD)

static void read_provenance(struct reader *reader, struct envelope *envelope) {
  size_t start = reader->position;
  envelope->flags = read_u8(reader);
  unsigned known = envelope->version == 1 ? KNOWN_FLAGS : KNOWN_FLAGS | FLAG_BODY;
  reader_require(reader, (envelope->flags & ~known) == 0);
  envelope->origin = read_name(reader);
  read_bytes(reader, RUN_SIZE);
  envelope->sequence = read_u63(reader);
  envelope->sent_at = read_u63(reader);
  envelope->expires_at = read_u63(reader);
  envelope->provenance = reader_since(reader, start);
}

bool envelope_parse(struct bytes topic_and_envelope, enum leg leg, struct envelope *envelope) {
  struct reader outer = reader_of(topic_and_envelope);
  *envelope = (struct envelope){.leg = leg, .topic = read_bytes16(&outer)};
  envelope->topic_field = reader_since(&outer, 0);
  reader_require(&outer, topic_is_valid(envelope->topic));

  struct reader reader =
      reader_of_versions(read_rest(&outer), 'E', ENVELOPE_VERSION, &envelope->version);
  reader_require(&reader, read_u8(&reader) == LEVEL_SEALED);
  reader_require(&reader, read_u8(&reader) == leg);
  envelope->key_id = read_bytes(&reader, KEY_ID_SIZE).data;
  envelope->salt = read_bytes(&reader, SALT_SIZE).data;
  envelope->counter = read_u63(&reader);
  reader_require(&reader, envelope->counter < COUNTER_LIMIT);
  read_provenance(&reader, envelope);
  envelope->header = reader_since(&reader, 0);
  envelope->ciphertext = (envelope->flags & FLAG_BODY) != 0
                             ? read_bytes(&reader, BODY_TICKET_SIZE + AEAD_TAG_SIZE)
                             : read_rest(&reader);
  envelope->body = read_rest(&reader);
  reader_require(&reader, envelope->ciphertext.size >= CONTENT_MIN_SIZE + AEAD_TAG_SIZE &&
                              envelope->ciphertext.size <= CONTENT_MAX_SIZE + AEAD_TAG_SIZE);
  if (!reader_finish(&outer) || !reader_finish(&reader)) {
    return false;
  }
  envelope->size = reader.input.size - envelope->body.size;
  envelope->content_size = envelope->ciphertext.size - AEAD_TAG_SIZE;
  return true;
}

static TEE_Result derive_key(const uint8_t secret[SECRET_SIZE], enum leg leg,
                             const uint8_t salt[SALT_SIZE], uint8_t key[AEAD_KEY_SIZE]) {
  const struct bytes info[] = {[LEG_UP] = TEXT_BYTES("propolis up v1"),
                               [LEG_STORED] = TEXT_BYTES("propolis stored v1"),
                               [LEG_DOWN] = TEXT_BYTES("propolis down v1")};
  return hkdf(BYTES(secret, SECRET_SIZE), BYTES(salt, SALT_SIZE), info[leg], key, AEAD_KEY_SIZE);
}

static struct aead_context context_for(const uint8_t key[AEAD_KEY_SIZE], uint64_t counter,
                                       struct bytes header, struct bytes topic_field) {
  struct aead_context context = {.key = key, .associated_data = {header, topic_field}};
  struct writer nonce = writer_of(context.nonce, sizeof(context.nonce));
  write_u32(&nonce, 0);
  write_u64(&nonce, counter);
  return context;
}

TEE_Result envelope_open(const struct envelope *envelope, struct aead *aead,
                         const uint8_t secret[SECRET_SIZE], struct opening_key *key,
                         uint8_t *content) {
  if (!key->is_derived || !same_bytes(key->salt, envelope->salt, SALT_SIZE)) {
    key->is_derived = false;
    TEE_MemMove(key->salt, envelope->salt, SALT_SIZE);
    TRY(derive_key(secret, envelope->leg, key->salt, key->key));
    key->is_derived = true;
  }
  struct aead_context context =
      context_for(key->key, envelope->counter, envelope->header, envelope->topic_field);
  return aead_open(aead, &context, envelope->ciphertext, content);
}

/* The only source of nonces. A counter is spent even if the sealing then fails. */
static TEE_Result take_counter(const struct envelope_destination *destination, uint64_t *counter) {
  struct sealing_key *key = destination->key;
  if (!key->is_derived || key->next_counter >= COUNTER_LIMIT) {
    *key = (struct sealing_key){.is_derived = false};
    TEE_GenerateRandom(key->salt, SALT_SIZE);
    TRY(derive_key(destination->secret, destination->leg, key->salt, key->key));
    key->is_derived = true;
  }
  *counter = key->next_counter++;
  return TEE_SUCCESS;
}

static TEE_Result write_in_version(uint8_t version, struct writer *writer, struct aead *aead,
                                   const struct envelope_destination *destination,
                                   struct bytes topic_field, struct bytes provenance,
                                   struct bytes content) {
  uint64_t counter = 0;
  TRY(take_counter(destination, &counter));
  write_bytes(writer, TEXT_BYTES("PRE"));
  write_u8(writer, version);
  write_u8(writer, LEVEL_SEALED);
  write_u8(writer, (uint8_t)destination->leg);
  write_bytes(writer, BYTES(destination->key_id, KEY_ID_SIZE));
  write_bytes(writer, ARRAY_BYTES(destination->key->salt));
  write_u64(writer, counter);
  write_bytes(writer, provenance);
  struct aead_context context =
      context_for(destination->key->key, counter, BYTES(writer->buffer, writer->size), topic_field);
  uint8_t *ciphertext = writer_reserve(writer, content.size + AEAD_TAG_SIZE);
  return ciphertext == NULL ? TEE_ERROR_GENERIC : aead_seal(aead, &context, content, ciphertext);
}

TEE_Result write_envelope(struct writer *writer, struct aead *aead,
                          const struct envelope_destination *destination, struct bytes topic_field,
                          struct bytes provenance, struct bytes content) {
  return write_in_version(ENVELOPE_VERSION, writer, aead, destination, topic_field, provenance,
                          content);
}

TEE_Result envelope_reseal(const struct envelope *envelope, const uint8_t *content,
                           struct aead *aead, const struct envelope_destination *destination,
                           uint8_t *resealed) {
  struct writer writer = writer_of(resealed, envelope->size);
  return write_in_version(envelope->version, &writer, aead, destination, envelope->topic_field,
                          envelope->provenance, BYTES(content, envelope->content_size));
}
