/* Sends a sanitized TA's standard error to `<program>.log`, where the tests look for reports. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((constructor)) static void report_to_file(void) {
  char path[PATH_MAX];
  int length = snprintf(path, sizeof(path), "%s.log", program_invocation_name);
  if (length < 0 || length >= PATH_MAX || freopen(path, "a", stderr) == NULL ||
      setvbuf(stderr, NULL, _IONBF, 0) != 0) {
    abort();
  }
}
