/* The limits of Debian's OP-TEE 4.5 for QEMU, which the simulator keeps. */
#pragma once

#include <stddef.h>

/* The heaps of all running TA instances together. */
#define OPTEE_TA_MEMORY ((size_t)12 * 1024 * 1024)

/* The memory references of one call together. */
#define OPTEE_SHARED_MEMORY_PER_CALL ((size_t)3 * 1024 * 1024)

/* CFG_CORE_HEAP_SIZE. Ed25519 copies the whole message there. */
#define OPTEE_CORE_HEAP ((size_t)192 * 1024)

/* Each open persistent object takes about 500 bytes of that heap. */
#define OPTEE_OPEN_OBJECTS (OPTEE_CORE_HEAP / 500)
