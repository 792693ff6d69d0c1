#include "fake_tee.h"

#include <string.h>

struct fake_tee fake_tee;

__typeof__(TEE_GetSystemTime) fake_get_system_time __asm__("__wrap_TEE_GetSystemTime");
__typeof__(TEE_AllocateOperation) fake_allocate __asm__("__wrap_TEE_AllocateOperation");
__typeof__(TEE_AllocateOperation) real_allocate __asm__("__real_TEE_AllocateOperation");
__typeof__(TEE_ReadObjectData) fake_read __asm__("__wrap_TEE_ReadObjectData");
__typeof__(TEE_ReadObjectData) real_read __asm__("__real_TEE_ReadObjectData");
__typeof__(wipe) fake_wipe __asm__("__wrap_wipe");
__typeof__(wipe) real_wipe __asm__("__real_wipe");

void fake_get_system_time(TEE_Time *time) {
  *time = (TEE_Time){.seconds = (uint32_t)(fake_tee.monotonic_ms / 1000),
                     .millis = (uint32_t)(fake_tee.monotonic_ms % 1000)};
}

TEE_Result fake_allocate(TEE_OperationHandle *operation, uint32_t algorithm, uint32_t mode,
                         uint32_t max_key_bits) {
  if (++fake_tee.operations_allocated == fake_tee.failing_allocation) {
    *operation = TEE_HANDLE_NULL;
    return fake_tee.failure;
  }
  return real_allocate(operation, algorithm, mode, max_key_bits);
}

TEE_Result fake_read(TEE_ObjectHandle object, void *buffer, size_t size, size_t *count) {
  if (fake_tee.read_failure == TEE_SUCCESS) {
    return real_read(object, buffer, size, count);
  }
  /* As remove_corrupt_obj() does in OP-TEE 4.5, unless the TA's flags ask otherwise. */
  if (fake_tee.read_failure == TEE_ERROR_CORRUPT_OBJECT) {
    TEE_CloseObject(object);
  }
  return fake_tee.read_failure;
}

void fake_wipe(void *memory, size_t size) {
  struct bytes watched = fake_tee.watched;
  if (watched.size > 0 && memmem(memory, size, watched.data, watched.size) != NULL) {
    fake_tee.watched_wipes++;
  }
  real_wipe(memory, size);
}
