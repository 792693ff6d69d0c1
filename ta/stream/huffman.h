/* The code of one column of a log segment. Count its values, write the table, then write them. */
#pragma once

#include "writer.h"

#define HUFFMAN_SYMBOLS 76
/* A value below this is a symbol. Any other has one for its length, and then its bits. */
#define HUFFMAN_LITERALS 16

struct bit_writer {
  struct writer *bytes;
  uint8_t pending;
  unsigned pending_count;
};

/* Starts zeroed. Fewer than 65,536 values keep every code within 31 bits. */
struct huffman {
  uint32_t weights[HUFFMAN_SYMBOLS];
  uint32_t codes[HUFFMAN_SYMBOLS];
  uint8_t lengths[HUFFMAN_SYMBOLS];
};

void huffman_count(struct huffman *code, uint64_t value);
/* False if the values then take no bits at all. */
bool huffman_write_table(struct huffman *code, struct bit_writer *bits);
void huffman_write(const struct huffman *code, struct bit_writer *bits, uint64_t value);

void pad_to_byte(struct bit_writer *bits);
