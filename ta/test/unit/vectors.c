#include "vectors.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

#define MAX_LINES 1024
#define MAX_FIELDS 6

static char text[1 << 20];
static const char *lines[MAX_LINES][MAX_FIELDS];
static size_t line_count;

void vectors_load(const char *path) {
  FILE *file = fopen(path, "re");
  CHECK(file != NULL);
  CHECK(fread(text, 1, sizeof(text) - 1, file) > 0 && feof(file));
  CHECK(fclose(file) == 0);
  for (char *rest = text; rest != NULL;) {
    char *line = strsep(&rest, "\n");
    if (line[0] != '#' && line[0] != '\0') {
      CHECK(line_count < MAX_LINES);
      for (size_t i = 0; i < MAX_FIELDS; i++) {
        lines[line_count][i] = line != NULL ? strsep(&line, "\t") : "";
      }
      line_count++;
    }
  }
}

bool is(const char *field, const char *expected) {
  return strcmp(field, expected) == 0;
}

void vectors_each(const char *kind, vector_check *check) {
  size_t checked = 0;
  for (size_t i = 0; i < line_count; i++) {
    if (is(lines[i][0], kind)) {
      note_case(lines[i][1]);
      check(&lines[i][1]);
      checked++;
    }
  }
  CHECK(checked > 0);
}

struct bytes vector(const char *kind, const char *name) {
  size_t i = 0;
  while (i < line_count && !(is(lines[i][0], kind) && is(lines[i][1], name))) {
    i++;
  }
  CHECK(i < line_count);
  return from_hex(lines[i][is(kind, "envelope") ? 4 : 2]);
}

struct bytes from_hex(const char *hex) {
  size_t size = strlen(hex) / 2;
  CHECK(strspn(hex, "0123456789abcdef") == 2 * size);
  uint8_t *data = test_alloc(size);
  for (size_t i = 0; i < size; i++) {
    data[i] = (uint8_t)strtoul((char[]){hex[2 * i], hex[(2 * i) + 1], '\0'}, NULL, 16);
  }
  return BYTES(data, size);
}
