/* The columns of a stream's rows, and how their values lie in words. */
#pragma once

#include "arena.h"
#include "kernels.h"
#include "reader.h"
#include "stream_ta.h"

#define TEXT_MAX_SIZE 256

struct column {
  struct bytes name;
  struct bytes path; /* The members that lead to it in JSON, each as bytes8. Empty for its name. */
  uint8_t type;
  bool is_nullable; /* A word before the value is 1 for NULL. Otherwise NULL is out of range. */
  uint16_t size;    /* The most bytes of a text, and 0 for any other type. */
  uint8_t scale;    /* Of a DECIMAL, as are the digits. */
  uint8_t digits;
  uint8_t level; /* Of a topic, from 1, or 0 for all of it. */
};

struct column read_column(struct reader *reader);

/* With the word for NULL. */
size_t column_words(struct column column);

/* Whether it comes from a message's payload, and not from its envelope. */
MUST_CHECK bool column_is_member(struct column column);

/* The words that the type of a number holds. */
struct range column_range(struct column column);

/* These write one value, with the word for NULL if the column has it. */
void store_number(struct column column, int64_t value, int64_t *words);
/* The text is no longer than the column. */
void store_text(struct column column, struct bytes text, int64_t *words);
/* False if the column cannot be NULL. */
MUST_CHECK bool store_null(struct column column, int64_t *words);
