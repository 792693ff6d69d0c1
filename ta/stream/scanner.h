/* Reads text from left to right. Past its end, every byte reads as 0. */
#pragma once

#include "bytes.h"

struct scanner {
  struct bytes text;
  size_t at;
};

static inline bool is_digit(uint8_t byte) {
  return byte >= '0' && byte <= '9';
}

/* Of ASCII. */
static inline uint8_t lower_case(uint8_t byte) {
  return byte >= 'A' && byte <= 'Z' ? (uint8_t)(byte | 0x20U) : byte;
}

static inline bool is_at_end(const struct scanner *scanner) {
  return scanner->at >= scanner->text.size;
}

static inline uint8_t peek(const struct scanner *scanner) {
  return is_at_end(scanner) ? 0 : scanner->text.data[scanner->at];
}

static inline uint8_t scan_any(struct scanner *scanner) {
  return is_at_end(scanner) ? 0 : scanner->text.data[scanner->at++];
}

/* Passes that byte, which is not 0, if it comes next. */
static inline bool scan_byte(struct scanner *scanner, uint8_t byte) {
  bool is_next = peek(scanner) == byte;
  scanner->at += is_next;
  return is_next;
}

static inline struct bytes scanned_since(const struct scanner *scanner, size_t start) {
  return start == scanner->at ? NO_BYTES : BYTES(scanner->text.data + start, scanner->at - start);
}

static inline struct bytes scan_digits(struct scanner *scanner) {
  size_t start = scanner->at;
  while (is_digit(peek(scanner))) {
    scanner->at++;
  }
  return scanned_since(scanner, start);
}
