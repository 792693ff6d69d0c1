#include "graph.h"

#include "expression.h"
#include "manifest.h"

#define MAX_LAG_OFFSET 64
#define MAX_SESSION_SPAN ((uint64_t)1 << 40U)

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
    [PRIMITIVE_QUANTILE] = IN_WINDOW,
    [PRIMITIVE_LEFT_JOIN] = IN_WINDOW,
    [PRIMITIVE_LAG] = IN_WINDOW,
    [PRIMITIVE_SESSION] = IN_WINDOW,
    [PRIMITIVE_LOOKUP] = IN_BATCH | IN_WINDOW,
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

static void read_aggregates(struct reader *reader, struct node *step, uint8_t width) {
  step->group = step->order.keys = read_at_most(reader, width);
  step->code = read_bytes(reader, (size_t)width - step->group);
  uint8_t before = AGGREGATE_SUM;
  for (size_t i = 0; i < step->code.size; i++) {
    uint8_t how = step->code.data[i];
    bool adds = how == AGGREGATE_SUM || how == AGGREGATE_LOW;
    reader_require(reader, how >= AGGREGATE_SUM && how <= AGGREGATE_FURTHER);
    reader_require(reader, before != AGGREGATE_LOW || adds);
    reader_require(reader, before != AGGREGATE_SUM || how != AGGREGATE_FURTHER);
    step->links_words |= how >= AGGREGATE_LOW;
    before = how;
  }
  reader_require(reader, before != AGGREGATE_LOW);
}

static void read_fraction(struct reader *reader, struct node *step) {
  step->numerator = read_u32(reader);
  step->denominator = read_u32(reader);
  reader_require(reader, step->denominator >= 1 && step->numerator <= step->denominator);
}

static size_t read_moving_average(struct reader *reader, struct node *step, uint8_t width) {
  step->order.keys = width;
  step->group = read_at_most(reader, width);
  uint8_t word = read_u8(reader);
  step->is_of_doubles = word >= EWMA_OF_DOUBLES;
  step->word = word % EWMA_OF_DOUBLES;
  read_fraction(reader, step);
  reader_require(reader, step->word < width && step->numerator >= 1);
  step->state_width = (uint8_t)(step->group + 1U);
  return width + 1U;
}

static size_t read_lag(struct reader *reader, struct node *step, uint8_t width) {
  step->order = read_order(reader, width);
  step->group = read_at_most(reader, step->order.keys);
  uint8_t values = read_at_most(reader, (size_t)width - step->group);
  step->word = (uint8_t)(width - values);
  step->limit = read_at_most(reader, MAX_LAG_OFFSET);
  step->state_width = read_at_most(reader, 1) == 1 ? (uint8_t)(step->group + values) : 0;
  /* The state's keys ascend, so the input's must. */
  uint64_t descending = step->order.descending;
  reader_require(reader, values >= 1 && step->limit >= 1 &&
                             (descending == 0 || __builtin_ctzll(descending) >= step->group));
  return (size_t)width + values + 1U;
}

static size_t read_session(struct reader *reader, struct node *step, uint8_t width) {
  read_aggregates(reader, step, width);
  step->gap = read_u64(reader);
  step->longest = read_u64(reader);
  step->state_width = width;
  reader_require(reader, step->code.size >= 2 && step->code.data[0] == AGGREGATE_MIN &&
                             step->code.data[1] == AGGREGATE_MAX);
  reader_require(reader, step->gap >= 1 && higher(step->gap, step->longest) <= MAX_SESSION_SPAN);
  return width;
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
      read_aggregates(reader, step, width);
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
    case PRIMITIVE_QUANTILE:
      step->order.keys = width;
      step->group = read_u8(reader);
      reader_require(reader, step->group + 1 == width || step->group + 2 == width);
      read_fraction(reader, step);
      return step->group + 3U;
    case PRIMITIVE_JOIN:
    case PRIMITIVE_LEFT_JOIN:
      step->group = step->order.keys = read_at_most(reader, lower(width, second_width));
      return (size_t)width + second_width - step->group + (step->primitive == PRIMITIVE_LEFT_JOIN);
    case PRIMITIVE_ONE_ROW:
      return width + 1U;
    case PRIMITIVE_LAG:
      return read_lag(reader, step, width);
    case PRIMITIVE_SESSION:
      return read_session(reader, step, width);
    default:
      return read_moving_average(reader, step, width);
  }
}

/* A row ends with a word that says whether it has a key, and then that key. */
static size_t prepare_lookup(struct reader *reader, const struct manifest *manifest,
                             struct node *step) {
  uint8_t width = manifest->nodes[step->inputs[0]].width;
  reader_require(reader, manifest->table_width > 0 && width > manifest->table_keys);
  step->word = (uint8_t)(width - manifest->table_keys - 1U);
  return step->word + manifest->table_width + 1U;
}

static size_t input_count(const struct node *step) {
  bool unites = step->primitive == PRIMITIVE_MERGE || step->primitive == PRIMITIVE_CONCAT;
  bool joins = step->primitive == PRIMITIVE_JOIN || step->primitive == PRIMITIVE_LEFT_JOIN;
  return joins || (unites && step->phase == PHASE_WINDOW) ? 2 : 1;
}

static void read_step(struct reader *reader, struct manifest *manifest, uint8_t index) {
  struct node *step = &manifest->nodes[index];
  *step = (struct node){.phase = read_at_most(reader, PHASE_WINDOW)};
  step->primitive = read_at_most(reader, PRIMITIVE_LOOKUP);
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
  size_t width = step->primitive == PRIMITIVE_LOOKUP
                     ? prepare_lookup(&parameters, manifest, step)
                     : read_parameters(&parameters, step, manifest->nodes[step->inputs[0]].width,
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
  manifest->lingering = 0;
  for (size_t i = manifest->stream_count; i < manifest->node_count && !reader->failed; i++) {
    uint64_t gap = manifest->nodes[i].gap;
    manifest->lingering += gap == 0 ? 0 : (gap / manifest->hop) + 2;
  }
  /* One run of the steps serves any number of empty windows, which must leave averages alone. */
  manifest->runs_when_empty =
      (has_primitive(manifest, PRIMITIVE_ONE_ROW) || manifest->lingering > 0) &&
      !has_primitive(manifest, PRIMITIVE_EWMA);
}
