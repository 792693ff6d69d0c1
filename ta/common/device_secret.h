/* The secret that OP-TEE derives from the hardware unique key, this TA's UUID and a label. */
#pragma once

#include "bytes.h"

#define DEVICE_SECRET_SIZE 32

MUST_CHECK TEE_Result device_secret_derive(struct bytes label, uint8_t secret[DEVICE_SECRET_SIZE]);
