/* protocol/vectors/formats.txt, whose first lines explain it. */
#pragma once

#include "bytes.h"

#define VECTOR_TIME 1800000000000U
#define VECTOR_TOPIC "ward/3/bed1/ecg"

/* `fields` are those of one line, after its kind. */
typedef void vector_check(const char *const *fields);

void vectors_load(const char *path);

/* Fails if there is no line of this kind. */
void vectors_each(const char *kind, vector_check *check);

/* The bytes of the line of this kind and name. */
struct bytes vector(const char *kind, const char *name);

struct bytes from_hex(const char *hex);
bool is(const char *field, const char *expected);
