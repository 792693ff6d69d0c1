#include "expression.h"

#include "doubles.h"
#include "fixed.h"
#include "like.h"
#include "reader.h"

SPECIALIZED size_t operand_count(uint8_t opcode) {
  switch (opcode) {
    case OP_WORD:
    case OP_CONSTANT:
    case OP_WINDOW_START:
    case OP_LIKE:
    case OP_TOTAL:
    case OP_SCATTER:
      return 0;
    case OP_NOT:
    case OP_TO_DOUBLE:
    case OP_TO_INTEGER:
    case OP_SQRT:
    case OP_FLOOR:
    case OP_ROUND:
      return 1;
    case OP_MULDIV:
    case OP_WITHIN:
    case OP_SELECT:
      return 3;
    default:
      return 2;
  }
}

struct instruction {
  uint8_t opcode;
  uint8_t first; /* It reads `words` of the row from here on. */
  uint8_t words;
  int64_t constant;
  struct bytes pattern;
};

SPECIALIZED struct instruction read_instruction(struct reader *reader) {
  struct instruction next = {.opcode = read_u8(reader)};
  switch (next.opcode) {
    case OP_CONSTANT:
      next.constant = (int64_t)read_u64(reader);
      return next;
    case OP_LIKE:
      next.first = read_u8(reader);
      next.words = read_u8(reader);
      next.pattern = read_bytes16(reader);
      return next;
    case OP_WORD:
      next.words = 1;
      break;
    case OP_TOTAL:
      next.words = FIXED_VALUE_WORDS;
      break;
    case OP_SCATTER:
      next.words = FIXED_SCATTER_WORDS;
      break;
    default:
      return next;
  }
  next.first = read_u8(reader);
  return next;
}

bool expression_is_valid(struct bytes code, size_t width) {
  struct reader reader = reader_of(code);
  size_t depth = 0;
  while (!reader.failed && reader.position < code.size) {
    struct instruction next = read_instruction(&reader);
    reader_require(&reader, next.opcode >= OP_WORD && next.opcode <= OP_SCATTER);
    reader_require(&reader, depth >= operand_count(next.opcode));
    depth = depth + 1 - operand_count(next.opcode);
    reader_require(&reader, depth <= STREAM_MAX_STACK);
    reader_require(&reader, (size_t)next.first + next.words <= width);
    reader_require(&reader, next.pattern.size <= LIKE_MAX_PATTERN_SIZE);
  }
  return reader_finish(&reader) && depth == 1;
}

uint64_t expression_words(struct bytes code) {
  uint64_t words = 0;
  for (struct reader reader = reader_of(code); reader.position < code.size;) {
    struct instruction next = read_instruction(&reader);
    for (size_t i = 0; i < next.words; i++) {
      words |= (uint64_t)1 << (next.first + i);
    }
    words = next.opcode == OP_WINDOW_START ? UINT64_MAX : words;
  }
  return words;
}

bool expression_is_word(struct bytes code) {
  return code.size == 1 + sizeof(uint8_t) && code.data[0] == OP_WORD;
}

SPECIALIZED void fill(int64_t *block, int64_t value, size_t count) {
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i++) {
    block[i] = value;
  }
}

static enum window_status fault_of(bool has_zero, bool overflow) {
  return has_zero ? WINDOW_DIVISION_BY_ZERO : overflow_if(overflow);
}

static enum window_status divide(uint8_t opcode, int64_t *a, const int64_t *b, size_t count) {
  bool has_zero = false;
  bool overflow = false;
  for (size_t i = 0; i < count; i++) {
    bool overflows = a[i] == INT64_MIN && b[i] == -1;
    int64_t divisor = b[i] == 0 || overflows ? 1 : b[i];
    has_zero |= b[i] == 0;
    overflow |= overflows && opcode == OP_DIVIDE;
    a[i] = opcode == OP_REMAINDER ? a[i] % divisor : a[i] / divisor;
  }
  return fault_of(has_zero, overflow);
}

static enum window_status multiply_and_divide(int64_t *a, const int64_t *b, const int64_t *c,
                                              size_t count) {
  bool has_zero = false;
  bool overflow = false;
  for (size_t i = 0; i < count; i++) {
    wide_int quotient = divide_rounding((wide_int)a[i] * b[i], c[i] == 0 ? 1 : c[i]);
    has_zero |= c[i] == 0;
    overflow |= !fits_word(quotient);
    a[i] = (int64_t)quotient;
  }
  return fault_of(has_zero, overflow);
}

/* One tight loop for each operator, rather than a choice for each row. */
#define FOR_EACH_ROW(statement)        \
  for (size_t i = 0; i < count; i++) { \
    statement;                         \
  }

/* The operands are consecutive blocks, and the result replaces the first. */
SPECIALIZED enum window_status operate(const struct kernels *kernels, uint8_t opcode,
                                       int64_t (*operands)[BLOCK_ROWS], size_t count) {
  int64_t *a = operands[0];
  const int64_t *b = operand_count(opcode) == 1 ? a : operands[1];
  bool overflow = false;
  switch (opcode) {
    case OP_ADD:
      FOR_EACH_ROW(overflow |= __builtin_add_overflow(a[i], b[i], &a[i]))
      break;
    case OP_SUBTRACT:
      FOR_EACH_ROW(overflow |= __builtin_sub_overflow(a[i], b[i], &a[i]))
      break;
    case OP_MULTIPLY:
      FOR_EACH_ROW(overflow |= __builtin_mul_overflow(a[i], b[i], &a[i]))
      break;
    case OP_DIVIDE:
    case OP_REMAINDER:
      return divide(opcode, a, b, count);
    case OP_MULDIV:
      return multiply_and_divide(a, b, operands[2], count);
    case OP_EQUAL:
    case OP_NOT_EQUAL:
      kernels->equal(a, a, b, opcode == OP_NOT_EQUAL, count);
      break;
    case OP_LESS:
    case OP_GREATER_EQUAL:
      kernels->less(a, a, b, opcode == OP_GREATER_EQUAL, count);
      break;
    case OP_GREATER:
    case OP_LESS_EQUAL:
      kernels->less(a, b, a, opcode == OP_LESS_EQUAL, count);
      break;
    case OP_AND:
      FOR_EACH_ROW(a[i] = (a[i] != 0) & (b[i] != 0))
      break;
    case OP_OR:
      FOR_EACH_ROW(a[i] = (a[i] | b[i]) != 0)
      break;
    case OP_NOT:
      FOR_EACH_ROW(a[i] = a[i] == 0)
      break;
    case OP_SELECT:
      FOR_EACH_ROW(a[i] = a[i] != 0 ? b[i] : operands[2][i])
      break;
    case OP_WITHIN:
      FOR_EACH_ROW(overflow |= (a[i] < b[i]) | (a[i] > operands[2][i]))
      break;
    case OP_FIXED:
      FOR_EACH_ROW(overflow |= !fixed_word(&a[i], (uint64_t)b[i]))
      break;
    default:
      return doubles_operate(opcode, a, b, count);
  }
  return overflow_if(overflow);
}

bool expression_copy(struct bytes code, const struct block *block, int64_t *column, size_t width) {
  struct reader reader = reader_of(code);
  uint8_t opcode = read_u8(&reader);
  if (expression_is_word(code)) {
    copy_column(column, width, block->rows + read_u8(&reader), block->width, block->count);
  } else if (opcode == OP_CONSTANT && code.size == 1 + sizeof(int64_t)) {
    copy_column(column, width, &(int64_t){(int64_t)read_u64(&reader)}, 0, block->count);
  } else {
    return false;
  }
  return true;
}

/* Runs an instruction that has no operands. */
SPECIALIZED void push(int64_t *top, const struct instruction *next, const struct block *block,
                      size_t count) {
  const int64_t *words = block->rows + next->first;
  size_t width = block->width;
  switch (next->opcode) {
    case OP_WORD:
      copy_column(top, 1, words, width, count);
      break;
    case OP_LIKE:
      FOR_EACH_ROW(top[i] = like_matches(words + (i * width), next->words, next->pattern))
      break;
    case OP_TOTAL:
      FOR_EACH_ROW(top[i] = fixed_total(words + (i * width)))
      break;
    case OP_SCATTER:
      FOR_EACH_ROW(top[i] = fixed_scatter(words + (i * width)))
      break;
    default:
      fill(top, next->opcode == OP_CONSTANT ? next->constant : block->window_start, count);
      break;
  }
}

SPECIALIZED enum window_status run(struct workspace *workspace, struct bytes code,
                                   const struct block *block, size_t count) {
  struct reader reader = reader_of(code);
  size_t depth = 0;
  enum window_status status = WINDOW_COMPLETE;
  while (reader.position < code.size) {
    const struct instruction next = read_instruction(&reader);
    depth -= operand_count(next.opcode);
    int64_t(*top)[BLOCK_ROWS] = &workspace->blocks[depth++];
    if (operand_count(next.opcode) == 0) {
      push(*top, &next, block, count);
    } else {
      note_fault(&status, operate(workspace->kernels, next.opcode, top, count));
    }
  }
  return status;
}

/* Most JSON messages have one event, for which the loops would cost more than their bodies. */
enum window_status expression_run(struct workspace *workspace, struct bytes code,
                                  const struct block *block) {
  return block->count == 1 ? run(workspace, code, block, 1)
                           : run(workspace, code, block, block->count);
}
