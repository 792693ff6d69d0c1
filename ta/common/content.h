/* What an envelope hides. The relay never looks at it; a TA that reads messages does. */
#pragma once

#include "envelope.h"

/* The largest payload that a TA reads. */
#define PAYLOAD_MAX_SIZE 262144
/* With the most properties, and padded. */
#define PADDED_CONTENT_MAX_SIZE 286720
/* What stands before a payload that has no properties. */
#define CONTENT_PREFIX_SIZE 6

struct content {
  size_t size;           /* How much of the buffer the caller must wipe, whatever the result. */
  uint32_t payload_size; /* As its publisher states it. */
  struct bytes payload;  /* Empty if that is above PAYLOAD_MAX_SIZE, or the content is malformed. */
  struct bytes positions; /* Where the message stands in the streams that queries read. */
};

/*
 * Opens an envelope, and its body if it has one. The body of a payload above PAYLOAD_MAX_SIZE is
 * not needed. TEE_ERROR_MAC_INVALID if either is not what the publisher sent.
 */
MUST_CHECK TEE_Result content_open(const struct envelope *envelope, struct aead *aead,
                                   const uint8_t secret[SECRET_SIZE], struct opening_key *key,
                                   uint8_t buffer[PADDED_CONTENT_MAX_SIZE],
                                   struct content *content);

/*
 * Makes content of the payload that lies at CONTENT_PREFIX_SIZE in `buffer`, which is otherwise
 * zeros. With its padding it has at most PAYLOAD_MAX_SIZE bytes.
 */
struct bytes content_around(uint8_t buffer[PADDED_CONTENT_MAX_SIZE], size_t payload_size,
                            size_t padding);
