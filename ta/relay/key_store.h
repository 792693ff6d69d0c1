/*
 * Client keys in secure storage, in slots that the host chooses and reuses.
 *
 * Every instance of this TA shares that storage, whatever root it was opened with, and the host can
 * roll it back. So a record is sealed under a secret of this relay's identity, for one key id.
 */
#pragma once

#include "relay.h"

#define KEY_RECORD_MAX_SIZE (GRANT_MAX_SIZE + 128)

/* Replaces the slot's record, whole or not at all. `grant` must have been verified. */
MUST_CHECK TEE_Result key_store_save(struct relay *relay, uint16_t slot,
                                     const uint8_t id[KEY_ID_SIZE],
                                     const uint8_t secret[SECRET_SIZE], const struct grant *grant);

/* Puts the key in the cache. TEE_ERROR_ITEM_NOT_FOUND unless the slot holds this very key, intact.
 */
MUST_CHECK TEE_Result key_store_load(struct relay *relay, uint16_t slot,
                                     const uint8_t id[KEY_ID_SIZE]);
