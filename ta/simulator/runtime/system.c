/* Panic, time and randomness. */
#include <limits.h>
#include <openssl/rand.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "runtime.h"

void runtime_panic(const char *function, const char *condition) {
  (void)fprintf(stderr, "TEE simulator: TA %08x panicked: %s requires %s\n",
                ta_properties.uuid.timeLow, function, condition);
  _exit(EXIT_FAILURE);
}

void TEE_Panic(TEE_Result code) {
  (void)fprintf(stderr, "TEE simulator: TA %08x panicked with code 0x%08x\n",
                ta_properties.uuid.timeLow, code);
  _exit(EXIT_FAILURE);
}

/* Unlike CLOCK_MONOTONIC, this clock runs while the machine sleeps, so grants still expire. */
void TEE_GetSystemTime(TEE_Time *time) {
  struct timespec now;
  REQUIRE(time != NULL && clock_gettime(CLOCK_BOOTTIME, &now) == 0);
  *time = (TEE_Time){.seconds = (uint32_t)now.tv_sec, .millis = (uint32_t)(now.tv_nsec / 1000000)};
}

void TEE_GenerateRandom(void *buffer, size_t size) {
  REQUIRE(size <= INT_MAX && RAND_bytes(buffer, (int)size) == 1);
}
