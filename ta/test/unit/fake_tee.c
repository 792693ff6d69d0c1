#include "fake_tee.h"

struct fake_tee fake_tee;

__typeof__(TEE_GetSystemTime) fake_get_system_time __asm__("__wrap_TEE_GetSystemTime");
__typeof__(TEE_AllocateOperation) fake_allocate __asm__("__wrap_TEE_AllocateOperation");
__typeof__(TEE_AllocateOperation) real_allocate __asm__("__real_TEE_AllocateOperation");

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
