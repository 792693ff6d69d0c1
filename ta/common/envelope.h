/* Envelopes, and the salts, keys and nonces that protect them. */
#pragma once

#include "aead.h"
#include "reader.h"
#include "topic.h"
#include "writer.h"

#define SECRET_SIZE 32
#define KEY_ID_SIZE 16
#define SALT_SIZE 16
#define RUN_SIZE 16

#define ENVELOPE_VERSION 2
#define BODY_TICKET_SIZE 52
#define CONTENT_MIN_SIZE 2
#define CONTENT_MAX_SIZE 278530
#define ENVELOPE_HEADER_MAX_SIZE (88 + NAME_MAX_SIZE)
#define ENVELOPE_MAX_SIZE (ENVELOPE_HEADER_MAX_SIZE + CONTENT_MAX_SIZE + AEAD_TAG_SIZE)
#define COUNTER_LIMIT ((uint64_t)1 << 32U)

#define FLAG_RETAIN 1U
#define FLAG_WILL 2U
#define FLAG_EMPTY_PAYLOAD 4U
#define FLAG_BODY 8U /* The content follows the envelope, which holds only its ticket. */

enum leg { LEG_UP = 1, LEG_STORED = 2, LEG_DOWN = 3 };

/* Well-formed. Nothing in it is authentic until envelope_open() succeeds. */
struct envelope {
  struct bytes topic;
  uint8_t version;
  enum leg leg;
  const uint8_t *key_id;
  const uint8_t *salt;
  uint64_t counter;
  uint8_t flags;
  struct bytes origin;
  uint64_t sequence;
  uint64_t sent_at;
  uint64_t expires_at; /* 0 for never. */

  size_t size; /* Without the body. */
  size_t content_size;
  struct bytes topic_field; /* The topic behind its length. */
  struct bytes header;      /* All fields before the ciphertext. */
  struct bytes provenance;  /* The part of the header that is the same on every leg. */
  struct bytes ciphertext;
  struct bytes body; /* The relay is not given it. */
};

/* The key for the last salt that was seen under one secret on one leg. Starts zeroed. */
struct opening_key {
  bool is_derived;
  uint8_t salt[SALT_SIZE];
  uint8_t key[AEAD_KEY_SIZE];
};

/* A key of our own salt, under one secret on one leg. Starts zeroed, and is never copied. */
struct sealing_key {
  bool is_derived;
  uint8_t salt[SALT_SIZE];
  uint8_t key[AEAD_KEY_SIZE];
  uint64_t next_counter;
};

struct envelope_destination {
  enum leg leg;
  const uint8_t *key_id;
  const uint8_t *secret;
  struct sealing_key *key;
};

/* Parses a topic as bytes16, an envelope, which must be on `leg`, and perhaps its body. */
MUST_CHECK bool envelope_parse(struct bytes topic_and_envelope, enum leg leg,
                               struct envelope *envelope);

/* Writes `content_size` bytes. TEE_ERROR_MAC_INVALID if the envelope is not authentic. */
MUST_CHECK TEE_Result envelope_open(const struct envelope *envelope, struct aead *aead,
                                    const uint8_t secret[SECRET_SIZE], struct opening_key *key,
                                    uint8_t *content);

/* Writes a new envelope into an empty writer, in private memory. */
MUST_CHECK TEE_Result write_envelope(struct writer *writer, struct aead *aead,
                                     const struct envelope_destination *destination,
                                     struct bytes topic_field, struct bytes provenance,
                                     struct bytes content);

/* Seals the content of an opened envelope for another leg, in `size` bytes of private memory. */
MUST_CHECK TEE_Result envelope_reseal(const struct envelope *envelope, const uint8_t *content,
                                      struct aead *aead,
                                      const struct envelope_destination *destination,
                                      uint8_t *resealed);
