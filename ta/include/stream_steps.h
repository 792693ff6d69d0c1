/* What a manifest's steps are made of. docs/reference/stream-steps.md defines them. */
#pragma once

enum phase { PHASE_STREAM = 0, PHASE_BATCH = 1, PHASE_FOLD = 2, PHASE_WINDOW = 3 };

enum primitive {
  PRIMITIVE_FILTER = 1,
  PRIMITIVE_PROJECT = 2,
  PRIMITIVE_SORT = 3,
  PRIMITIVE_MERGE = 4,
  PRIMITIVE_CONCAT = 5,
  PRIMITIVE_REDUCE = 6,
  PRIMITIVE_UNIQUE = 7,
  PRIMITIVE_TOP_K = 8,
  PRIMITIVE_MEDIAN = 9,
  PRIMITIVE_JOIN = 10,
  PRIMITIVE_EWMA = 11,
  PRIMITIVE_ONE_ROW = 12,
  PRIMITIVE_QUANTILE = 13,
  PRIMITIVE_LEFT_JOIN = 14,
  PRIMITIVE_LAG = 15,
  PRIMITIVE_SESSION = 16,
  PRIMITIVE_LOOKUP = 17,
};

enum aggregate {
  AGGREGATE_SUM = 1,
  AGGREGATE_MIN = 2,
  AGGREGATE_MAX = 3,
  AGGREGATE_LOW = 4,     /* A lower word of the sum that follows. */
  AGGREGATE_FURTHER = 5, /* One more word of the minimum or maximum before it. */
};

/* Added to the number of EWMA's word. */
#define EWMA_OF_DOUBLES 0x80U

enum opcode {
  OP_WORD = 1,
  OP_CONSTANT = 2,
  OP_WINDOW_START = 3,
  OP_ADD = 4,
  OP_SUBTRACT = 5,
  OP_MULTIPLY = 6,
  OP_DIVIDE = 7,
  OP_REMAINDER = 8,
  OP_MULDIV = 9,
  OP_EQUAL = 10,
  OP_NOT_EQUAL = 11,
  OP_LESS = 12,
  OP_LESS_EQUAL = 13,
  OP_GREATER = 14,
  OP_GREATER_EQUAL = 15,
  OP_AND = 16,
  OP_OR = 17,
  OP_NOT = 18,
  OP_SELECT = 19,
  OP_WITHIN = 20,
  OP_LIKE = 21,
  OP_TO_DOUBLE = 22,
  OP_TO_INTEGER = 23,
  OP_DOUBLE_ADD = 24,
  OP_DOUBLE_SUBTRACT = 25,
  OP_DOUBLE_MULTIPLY = 26,
  OP_DOUBLE_DIVIDE = 27,
  OP_DOUBLE_REMAINDER = 28,
  OP_POWER = 29,
  OP_SQRT = 30,
  OP_FLOOR = 31,
  OP_ROUND = 32,
  OP_FIXED = 33,
  OP_TOTAL = 34,
  OP_SCATTER = 35,
};
