#include "huffman.h"

#include "words.h"

#define LENGTH_TO_SYMBOL 11
#define SYMBOL_BITS 7
#define LENGTH_BITS 5
#define NO_TREE HUFFMAN_SYMBOLS

static void write_bits(struct bit_writer *bits, uint64_t value, unsigned count) {
  while (count > 0) {
    unsigned taken = (unsigned)lower(count, 8U - bits->pending_count);
    count -= taken;
    bits->pending =
        (uint8_t)((unsigned)bits->pending << taken | (value >> count & ((1U << taken) - 1)));
    bits->pending_count += taken;
    if (bits->pending_count == 8) {
      write_u8(bits->bytes, bits->pending);
      bits->pending_count = 0;
    }
  }
}

void pad_to_byte(struct bit_writer *bits) {
  write_bits(bits, 0, (8 - bits->pending_count) % 8);
}

static size_t symbol_of(uint64_t value) {
  return value < HUFFMAN_LITERALS ? value : bit_length(value) + LENGTH_TO_SYMBOL;
}

void huffman_count(struct huffman *code, uint64_t value) {
  code->weights[symbol_of(value)]++;
}

static size_t lightest_tree(const struct huffman *code, size_t except) {
  size_t lightest = NO_TREE;
  for (size_t tree = 0; tree < HUFFMAN_SYMBOLS; tree++) {
    if (tree != except && code->weights[tree] > 0 &&
        (lightest == NO_TREE || code->weights[tree] < code->weights[lightest])) {
      lightest = tree;
    }
  }
  return lightest;
}

/* A tree is named after one of its symbols, which holds its weight. */
static void find_lengths(struct huffman *code, uint8_t tree_of[HUFFMAN_SYMBOLS]) {
  for (;;) {
    size_t first = lightest_tree(code, NO_TREE);
    size_t second = lightest_tree(code, first);
    if (first == NO_TREE || second == NO_TREE) {
      return;
    }
    code->weights[first] += code->weights[second];
    code->weights[second] = 0;
    for (size_t symbol = 0; symbol < HUFFMAN_SYMBOLS; symbol++) {
      if (tree_of[symbol] == first || tree_of[symbol] == second) {
        tree_of[symbol] = (uint8_t)first;
        code->lengths[symbol]++;
      }
    }
  }
}

bool huffman_write_table(struct huffman *code, struct bit_writer *bits) {
  uint8_t tree_of[HUFFMAN_SYMBOLS];
  size_t used = 0;
  size_t highest = 0;
  for (size_t symbol = 0; symbol < HUFFMAN_SYMBOLS; symbol++) {
    tree_of[symbol] = (uint8_t)(code->weights[symbol] > 0 ? symbol : NO_TREE);
    used += code->weights[symbol] > 0;
  }
  find_lengths(code, tree_of);
  write_bits(bits, used, SYMBOL_BITS);
  for (size_t symbol = 0; symbol < HUFFMAN_SYMBOLS; symbol++) {
    if (tree_of[symbol] != NO_TREE) {
      highest = symbol;
      write_bits(bits, symbol, SYMBOL_BITS);
      write_bits(bits, code->lengths[symbol], LENGTH_BITS);
    }
  }
  uint32_t next = 0;
  for (size_t length = 1; length < used; length++, next <<= 1U) {
    for (size_t symbol = 0; symbol < HUFFMAN_SYMBOLS; symbol++) {
      if (code->lengths[symbol] == length) {
        code->codes[symbol] = next++;
      }
    }
  }
  return used > 1 || highest >= HUFFMAN_LITERALS;
}

void huffman_write(const struct huffman *code, struct bit_writer *bits, uint64_t value) {
  size_t symbol = symbol_of(value);
  write_bits(bits, code->codes[symbol], code->lengths[symbol]);
  if (symbol >= HUFFMAN_LITERALS) {
    write_bits(bits, value, bit_length(value) - 1);
  }
}
