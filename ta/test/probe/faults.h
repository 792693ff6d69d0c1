/* The probe's deliberate mistakes. */
#pragma once

#include "bytes.h"

/* Returns only if the back end lets the mistake pass. */
TEE_Result commit_fault(uint32_t command);
