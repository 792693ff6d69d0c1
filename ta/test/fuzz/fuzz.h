/*
 * What the relay's fuzz targets share: the relay on the simulator's runtime, with a fixed device,
 * clock and randomness, and with its storage in memory. The first byte of each input is a set of
 * flags.
 */
#pragma once

#include "relay.h"
#include "target.h"

/* Every signature and tag passes, so that a mutated input gets beyond them. */
#define FUZZ_ACCEPT_FORGERIES 1U
/* The response has little room. */
#define FUZZ_SHORT_RESPONSE 2U
/* The time is a day later, when the corpus's grants have expired. */
#define FUZZ_LATER 4U

/* Resets the device, takes the flags off the input and applies them. */
struct bytes fuzz_begin(const uint8_t *data, size_t size);

/* Replaces what every slot of the storage holds. */
void fuzz_set_storage(struct bytes content);

/* Opens a session that has the time, and no keys. The corpus is made for its identity. */
struct relay *fuzz_open_relay(void);

/* Calls the batch command, and checks what must hold whatever the request. */
void fuzz_invoke(void *session, struct bytes request);
