#include "json.h"

#include "scanner.h"
#include "writer.h"

#define HIGH_SURROGATES 0xD800U
#define LOW_SURROGATES 0xDC00U
#define SURROGATES_END 0xE000U
#define NO_UNIT UINT32_MAX

static inline void skip_space(struct scanner *scanner) {
  for (uint8_t next = peek(scanner);
       next <= ' ' && (next == ' ' || next == '\n' || next == '\r' || next == '\t');
       next = peek(scanner)) {
    scanner->at++;
  }
}

static bool scan_literal(struct scanner *scanner, struct bytes literal) {
  struct scanner ahead = *scanner;
  for (size_t i = 0; i < literal.size; i++) {
    if (!scan_byte(&ahead, literal.data[i])) {
      return false;
    }
  }
  *scanner = ahead;
  return true;
}

static bool scan_number(struct scanner *scanner) {
  (void)scan_byte(scanner, '-');
  if ((!scan_byte(scanner, '0') && scan_digits(scanner).size == 0) ||
      (scan_byte(scanner, '.') && scan_digits(scanner).size == 0)) {
    return false;
  }
  if (scan_byte(scanner, 'e') || scan_byte(scanner, 'E')) {
    (void)(scan_byte(scanner, '+') || scan_byte(scanner, '-'));
    return scan_digits(scanner).size > 0;
  }
  return true;
}

/* The UTF-16 unit that follows a backslash, or NO_UNIT. */
static uint32_t scan_escape(struct scanner *scanner) {
  static const uint8_t ESCAPES[][2] = {{'"', '"'},  {'\\', '\\'}, {'/', '/'},  {'b', '\b'},
                                       {'f', '\f'}, {'n', '\n'},  {'r', '\r'}, {'t', '\t'}};
  for (size_t i = 0; i < COUNT_OF(ESCAPES); i++) {
    if (scan_byte(scanner, ESCAPES[i][0])) {
      return ESCAPES[i][1];
    }
  }
  if (!scan_byte(scanner, 'u')) {
    return NO_UNIT;
  }
  uint32_t unit = 0;
  for (size_t i = 0; i < 4; i++) {
    uint8_t digit = lower_case(scan_any(scanner));
    if (!is_digit(digit) && (digit < 'a' || digit > 'f')) {
      return NO_UNIT;
    }
    unit = (unit << 4U) + (is_digit(digit) ? digit - (unsigned)'0' : digit - (unsigned)'a' + 10);
  }
  return unit;
}

/* RFC 3629 section 4: no overlong form, no surrogate, and nothing above U+10FFFF. */
static bool scan_rest_of_character(struct scanner *scanner, uint8_t lead) {
  uint8_t least = lead == 0xE0 ? 0xA0 : 0x80;
  uint8_t most = lead == 0xED ? 0x9F : 0xBF;
  least = lead == 0xF0 ? 0x90 : least;
  most = lead == 0xF4 ? 0x8F : most;
  for (int more = 1 + (lead >= 0xE0) + (lead >= 0xF0); more > 0; more--) {
    uint8_t next = scan_any(scanner);
    if (next < least || next > most) {
      return false;
    }
    least = 0x80;
    most = 0xBF;
  }
  return lead >= 0xC2 && lead <= 0xF4;
}

static bool scan_string(struct scanner *scanner) {
  if (!scan_byte(scanner, '"')) {
    return false;
  }
  for (uint8_t next = scan_any(scanner); next != '"'; next = scan_any(scanner)) {
    if (next < ' ' || (next == '\\' && scan_escape(scanner) == NO_UNIT) ||
        (next >= 0x80 && !scan_rest_of_character(scanner, next))) {
      return false;
    }
  }
  return true;
}

static bool scan_scalar(struct scanner *scanner) {
  switch (peek(scanner)) {
    case '"':
      return scan_string(scanner);
    case 't':
      return scan_literal(scanner, TEXT_BYTES("true"));
    case 'f':
      return scan_literal(scanner, TEXT_BYTES("false"));
    case 'n':
      return scan_literal(scanner, TEXT_BYTES("null"));
    default:
      return scan_number(scanner);
  }
}

/* With its colon, and the space around both. */
static bool scan_name(struct scanner *scanner, struct bytes *name) {
  skip_space(scanner);
  size_t start = scanner->at;
  if (!scan_string(scanner)) {
    return false;
  }
  *name = scanned_since(scanner, start);
  skip_space(scanner);
  return scan_byte(scanner, ':');
}

/* The containers that are open. */
struct nesting {
  size_t depth;
  uint64_t objects; /* A bit for each, the innermost lowest. It is 0 for an array. */
};

/* Passes what ends after a value, and then the comma before the next. */
static bool scan_endings(struct scanner *scanner, struct nesting *nesting) {
  while (nesting->depth > 0) {
    skip_space(scanner);
    if (!scan_byte(scanner, (nesting->objects & 1U) != 0 ? '}' : ']')) {
      return scan_byte(scanner, ',');
    }
    nesting->depth--;
    nesting->objects >>= 1U;
  }
  return true;
}

static bool scan_value(struct scanner *scanner, struct bytes *value) {
  struct nesting nesting = {0};
  skip_space(scanner);
  size_t start = scanner->at;
  do {
    struct bytes name;
    if ((nesting.objects & 1U) != 0 && !scan_name(scanner, &name)) {
      return false;
    }
    skip_space(scanner);
    bool is_object = scan_byte(scanner, '{');
    if (is_object || scan_byte(scanner, '[')) {
      if (nesting.depth++ == JSON_MAX_DEPTH) {
        return false;
      }
      nesting.objects = (nesting.objects << 1U) | is_object;
      skip_space(scanner);
      if (peek(scanner) != (is_object ? '}' : ']')) {
        continue;
      }
    } else if (!scan_scalar(scanner)) {
      return false;
    }
    if (!scan_endings(scanner, &nesting)) {
      return false;
    }
  } while (nesting.depth > 0);
  *value = scanned_since(scanner, start);
  return true;
}

bool json_parse(struct bytes document, struct bytes *value) {
  struct scanner scanner = {.text = document};
  (void)scan_literal(&scanner, TEXT_BYTES("\xEF\xBB\xBF")); /* RFC 8259 section 8.1. */
  bool is_value = scan_value(&scanner, value);
  skip_space(&scanner);
  return is_value && is_at_end(&scanner);
}

enum json_kind json_kind_of(struct bytes value) {
  switch (value.data[0]) {
    case '{':
      return JSON_OBJECT;
    case '[':
      return JSON_ARRAY;
    case '"':
      return JSON_STRING;
    case 't':
    case 'f':
      return JSON_BOOLEAN;
    case 'n':
      return JSON_NULL;
    default:
      return JSON_NUMBER;
  }
}

bool json_next(struct bytes container, size_t *at, struct bytes *name, struct bytes *value) {
  struct scanner scanner = {container, *at};
  skip_space(&scanner);
  scan_any(&scanner); /* The opening, a comma, or the closing that nothing follows. */
  bool found = (json_kind_of(container) == JSON_ARRAY || scan_name(&scanner, name)) &&
               scan_value(&scanner, value);
  *at = scanner.at;
  return found;
}

/* The character that an escape stands for, with the next one if the two are a pair. Or 0. */
static uint32_t scan_escaped_character(struct scanner *scanner) {
  uint32_t unit = scan_escape(scanner);
  if (unit < HIGH_SURROGATES || unit >= SURROGATES_END) {
    return unit;
  }
  uint32_t low = unit < LOW_SURROGATES && scan_byte(scanner, '\\') ? scan_escape(scanner) : 0;
  return low < LOW_SURROGATES || low >= SURROGATES_END
             ? 0
             : 0x10000U + ((unit - HIGH_SURROGATES) << 10U) + (low - LOW_SURROGATES);
}

static void write_character(struct writer *writer, uint32_t character) {
  static const uint8_t LEADS[] = {0, 0xC0, 0xE0, 0xF0};
  unsigned more = (unsigned)(character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
  write_u8(writer, (uint8_t)(LEADS[more] | (character >> (6 * more))));
  while (more-- > 0) {
    write_u8(writer, (uint8_t)(0x80U | ((character >> (6 * more)) & 0x3FU)));
  }
}

bool json_text(struct bytes string, uint8_t *buffer, size_t capacity, struct bytes *text) {
  struct scanner scanner = {.text = BYTES(string.data + 1, string.size - 2)};
  struct writer writer = writer_of(buffer, capacity);
  while (!is_at_end(&scanner) && !writer.failed) {
    if (scan_byte(&scanner, '\\')) {
      uint32_t character = scan_escaped_character(&scanner);
      write_character(&writer, character);
      writer.failed |= character == 0;
    } else {
      write_u8(&writer, scan_any(&scanner));
    }
  }
  *text = BYTES(buffer, writer.size);
  return !writer.failed;
}
