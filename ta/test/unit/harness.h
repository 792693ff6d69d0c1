/* A test is a function declared with TEST. A failed CHECK ends the run. */
#pragma once

#include "bytes.h"

struct test {
  const char *name;
  void (*run)(void);
  struct test *next;
};

void register_test(struct test *test);

#define TEST(name)                                                 \
  static void name(void);                                          \
  __attribute__((constructor)) static void register_##name(void) { \
    static struct test test = {#name, name, NULL};                 \
    register_test(&test);                                          \
  }                                                                \
  static void name(void)

#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))
_Noreturn void check_failed(const char *file, int line, const char *condition);

/* Says which case a later failure is about. */
void note_case(const char *description);

/* Memory that lasts until the test ends. Its exact size lets AddressSanitizer see any overrun. */
uint8_t *test_alloc(size_t size);
uint8_t *test_copy(struct bytes original);
struct bytes test_text(const char *text);
