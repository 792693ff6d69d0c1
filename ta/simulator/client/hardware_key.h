/* The random key that stands in for a chip's hardware unique key. */
#pragma once

#include "channel.h"
#include "tee_client_api.h"

/* The Internal Core API's TEE_ERROR_CORRUPT_OBJECT, for which the client API has no name. */
#define HARDWARE_KEY_DAMAGED 0xF0100001U

/*
 * Reads the key in `folder`, creating it only if the folder has never held one.
 *
 * HARDWARE_KEY_DAMAGED              the key is damaged, or was there and is gone
 * TEEC_ERROR_SECURITY               other users have access to it
 * TEEC_ERROR_STORAGE_NOT_AVAILABLE  it cannot be read or created
 */
TEEC_Result hardware_key_load(const char *folder, uint8_t key[HARDWARE_KEY_SIZE]);
