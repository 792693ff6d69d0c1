/* Runs a target on its corpus, which has one input in hex on each line, without libFuzzer. */
#include <openssl/crypto.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "target.h"

int main(int argc, char **argv) {
  FUZZ_REQUIRE(argc == 2);
  FILE *corpus = fopen(argv[1], "r");
  FUZZ_REQUIRE(corpus != NULL);
  char *line = NULL;
  size_t capacity = 0;
  unsigned count = 0;
  for (; getline(&line, &capacity, corpus) > 1; count++) {
    line[strcspn(line, "\r\n")] = '\0';
    long size = 0;
    uint8_t *input = OPENSSL_hexstr2buf(line, &size);
    FUZZ_REQUIRE(input != NULL);
    LLVMFuzzerTestOneInput(input, (size_t)size);
    OPENSSL_free(input);
  }
  free(line);
  FUZZ_REQUIRE(fclose(corpus) == 0);

  for (unsigned i = 0; i < FUZZ_OPERATIONS; i++) {
    if ((fuzz_must_pass >> i & 1U) && !fuzz_genuinely_passed[i]) {
      (void)fprintf(stderr, "%s: no input gets operation %u to succeed\n", argv[1], i);
      return EXIT_FAILURE;
    }
  }
  printf("%u inputs of %s replayed\n", count, argv[1]);
  return EXIT_SUCCESS;
}
