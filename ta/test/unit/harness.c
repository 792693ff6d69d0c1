#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fake_tee.h"
#include "vectors.h"

struct block {
  struct block *next;
  uint8_t data[];
};

static struct test *tests;
static struct block *blocks;
static const char *current_test = "start";
static const char *current_case = "";

void register_test(struct test *test) {
  test->next = tests;
  tests = test;
}

void check_failed(const char *file, int line, const char *condition) {
  (void)fprintf(stderr, "%s:%d: %s failed: %s %s\n", file, line, current_test, condition,
                current_case);
  _Exit(EXIT_FAILURE);
}

void note_case(const char *description) {
  current_case = description;
}

uint8_t *test_alloc(size_t size) {
  struct block *block = calloc(1, sizeof(*block) + size);
  CHECK(block != NULL);
  block->next = blocks;
  blocks = block;
  return block->data;
}

uint8_t *test_copy(struct bytes original) {
  uint8_t *copy = test_alloc(original.size);
  TEE_MemMove(copy, original.data, original.size);
  return copy;
}

struct bytes test_text(const char *text) {
  return BYTES(test_copy(BYTES((const uint8_t *)text, strlen(text))), strlen(text));
}

static void free_blocks(void) {
  while (blocks != NULL) {
    struct block *next = blocks->next;
    free(blocks);
    blocks = next;
  }
}

int main(int argc, char **argv) {
  CHECK(argc == 2 && tests != NULL);
  vectors_load(argv[1]);
  unsigned count = 0;
  for (const struct test *test = tests; test != NULL; test = test->next, count++) {
    current_test = test->name;
    current_case = "";
    fake_tee = (struct fake_tee){.monotonic_ms = 5000};
    test->run();
    free_blocks();
  }
  printf("%u C unit tests passed\n", count);
  return EXIT_SUCCESS;
}
