/* What a TA knows of itself from its build, and says in an endorsement. See docs/internals/tee.md.
 */
#pragma once

#include "writer.h"

/* As a grant numbers the back ends. Only the last is for production. */
#define KIND_SIMULATOR 1
#define KIND_OPTEE_DEVELOPMENT 2
#define KIND_OPTEE 3

#if !defined(BUILD_KIND) || !defined(BUILD_VERSION)
#error "ta/Makefile and scripts/build-ta define BUILD_KIND and BUILD_VERSION"
#endif

enum ta_role { ROLE_RELAY = 1, ROLE_STREAM = 2 };

#define TA_KEY_SIZE 32
#define TA_DESCRIPTION_SIZE (6 + TA_KEY_SIZE)

static inline void write_description(struct writer *writer, enum ta_role role,
                                     const uint8_t public_key[TA_KEY_SIZE]) {
  write_u8(writer, (uint8_t)role);
  write_u8(writer, BUILD_KIND);
  write_u32(writer, BUILD_VERSION);
  write_bytes(writer, BYTES(public_key, TA_KEY_SIZE));
}
