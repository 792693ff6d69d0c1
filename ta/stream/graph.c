#include "graph.h"

#include "expression.h"
#include "manifest.h"

#define IN_BATCH (1U << PHASE_BATCH)
#define IN_FOLD (1U << PHASE_FOLD)
#define IN_WINDOW (1U << PHASE_WINDOW)

static const uint8_t PHASES[] = {
    [PRIMITIVE_FILTER] = IN_BATCH | IN_WINDOW,
    [PRIMITIVE_PROJECT] = IN_BATCH | IN_WINDOW,
    [PRIMITIVE_SORT] = IN_BATCH | IN_WINDOW,
    [PRIMITIVE_MERGE] = IN_FOLD | IN_WINDOW,
    [PRIMITIVE_CONCAT] = IN_FOLD | IN_WINDOW,
    [PRIMITIVE_REDUCE] = IN_BATCH | IN_FOLD | IN_WINDOW,
    [PRIMITIVE_UNIQUE] = IN_BATCH | IN_FOLD | IN_WINDOW,
    [PRIMITIVE_TOP_K] = IN_BATCH | IN_FOLD | IN_WINDOW,
    [PRIMITIVE_MEDIAN] = IN_WINDOW,
    [PRIMITIVE_JOIN] = IN_WINDOW,
    [PRIMITIVE_EWMA] = IN_WINDOW,
    [PRIMITIVE_ONE_ROW] = IN_WINDOW,
};

static struct order read_order(struct reader *reader, size_t width) {
  struct order order = {.keys = read_at_most(reader, width)};
  order.descending = read_u64(reader);
  reader_require(reader, bit_length(order.descending) <= order.keys);
  return order;
}

static void read_expressions(struct reader *reader, struct node *step, size_t count, size_t width) {
  size_t start = reader->position;
  for (size_t i = 0; i < count; i++) {
    reader_require(reader, expression_is_valid(read_bytes16(reader), width));
  }
  step->code = reader_since(reader, start);
}

/* Returns the width of the step's rows. */
static size_t read_parameters(struct reader *reader, struct node *step, uint8_t width,
                              uint8_t second_width) {
  switch (step->primitive) {
    case PRIMITIVE_FILTER:
      read_expressions(reader, step, 1, width);
      return width;
    case PRIMITIVE_PROJECT: {
      size_t count = read_u8(reader);
      read_expressions(reader, step, count, width);
      return count;
    }
    case PRIMITIVE_SORT:
    case PRIMITIVE_MERGE:
      step->order = read_order(reader, width);
      reader_require(reader, second_width == width);
      return width;
    case PRIMITIVE_CONCAT:
      reader_require(reader, second_width == width);
      return width;
    case PRIMITIVE_REDUCE:
      step->group = step->order.keys = read_at_most(reader, width);
      step->code = read_bytes(reader, (size_t)width - step->group);
      for (size_t i = 0; i < step->code.size; i++) {
        reader_require(reader,
                       step->code.data[i] >= AGGREGATE_SUM && step->code.data[i] <= AGGREGATE_MAX);
      }
      return width;
    case PRIMITIVE_UNIQUE:
      step->group = step->order.keys = width;
      step->limit = 1;
      return width;
    case PRIMITIVE_TOP_K:
      step->order = read_order(reader, width);
      step->group = read_at_most(reader, step->order.keys);
      step->limit = read_u32(reader);
      reader_require(reader, step->limit >= 1);
      return width;
    case PRIMITIVE_MEDIAN:
      step->order.keys = width;
      step->group = read_u8(reader);
      reader_require(reader, step->group + 1 == width);
      return width + 1U;
    case PRIMITIVE_JOIN:
      step->group = step->order.keys = read_at_most(reader, lower(width, second_width));
      return (size_t)width + second_width - step->group;
    case PRIMITIVE_ONE_ROW:
      return width + 1U;
    default:
      step->order.keys = width;
      step->group = read_at_most(reader, width);
      step->word = read_at_most(reader, width - 1U);
      step->numerator = read_u32(reader);
      step->denominator = read_u32(reader);
      step->state_width = (uint8_t)(step->group + 1U);
      reader_require(reader, step->numerator >= 1 && step->numerator <= step->denominator);
      return width + 1U;
  }
}

static size_t input_count(const struct node *step) {
  bool unites = step->primitive == PRIMITIVE_MERGE || step->primitive == PRIMITIVE_CONCAT;
  return step->primitive == PRIMITIVE_JOIN || (unites && step->phase == PHASE_WINDOW) ? 2 : 1;
}

static void read_step(struct reader *reader, struct manifest *manifest, uint8_t index) {
  struct node *step = &manifest->nodes[index];
  *step = (struct node){.phase = read_at_most(reader, PHASE_WINDOW)};
  step->primitive = read_at_most(reader, PRIMITIVE_ONE_ROW);
  reader_require(reader, PHASES[step->primitive] >> step->phase & 1U);
  step->input_count = (uint8_t)input_count(step);
  reader_require(reader, read_u8(reader) == step->input_count);
  for (size_t i = 0; i < step->input_count; i++) {
    step->inputs[i] = read_at_most(reader, index - 1U);
    struct node *input = &manifest->nodes[step->inputs[i]];
    reader_require(reader, (step->phase == PHASE_WINDOW) == (input->phase >= PHASE_FOLD));
    input->consumers |= (uint64_t)1 << index;
  }
  struct reader parameters = reader_of(read_bytes16(reader));
  size_t width = read_parameters(&parameters, step, manifest->nodes[step->inputs[0]].width,
                                 manifest->nodes[step->inputs[step->input_count - 1]].width);
  reader_require(reader, reader_finish(&parameters) && width >= 1 && width <= STREAM_MAX_WIDTH);
  step->width = (uint8_t)width;
  if (step->phase == PHASE_FOLD) {
    reader_require(reader, manifest->fold_count < STREAM_MAX_FOLDS);
    if (!reader->failed) {
      step->place = manifest->fold_count;
      manifest->folds[manifest->fold_count++] = index;
    }
  }
}

static bool has_primitive(const struct manifest *manifest, enum primitive primitive) {
  for (size_t i = manifest->stream_count; i < manifest->node_count; i++) {
    if (manifest->nodes[i].primitive == primitive) {
      return true;
    }
  }
  return false;
}

void graph_read_steps(struct reader *reader, struct manifest *manifest) {
  uint8_t steps = read_at_most(reader, (size_t)STREAM_MAX_NODES - manifest->stream_count);
  manifest->node_count = (uint8_t)(manifest->stream_count + steps);
  manifest->fold_count = 0;
  for (uint8_t i = manifest->stream_count; i < manifest->node_count && !reader->failed; i++) {
    read_step(reader, manifest, i);
  }
  /* So every uArray has a way to be retired, and only a closed window's rows can leave. */
  for (size_t i = 0; i < manifest->node_count; i++) {
    const struct node *node = &manifest->nodes[i];
    bool is_last = i + 1 == manifest->node_count;
    reader_require(reader, is_last ? node->phase >= PHASE_FOLD : node->consumers != 0);
  }
  /* One run of the steps serves any number of empty windows, which must leave averages alone. */
  manifest->runs_when_empty =
      has_primitive(manifest, PRIMITIVE_ONE_ROW) && !has_primitive(manifest, PRIMITIVE_EWMA);
}
