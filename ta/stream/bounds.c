#include "bounds.h"

#include "expression.h"

/* Padding must stay in proportion where a step keeps rows for keys other than the source. */
#define KEPT_KEYS 1024
#define KEPT_KEYS_PER_SOURCE 4

static uint64_t first_words(size_t count) {
  return count >= STREAM_MAX_WIDTH ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

static bool is_within(uint64_t words, uint64_t others) {
  return (words & ~others) == 0;
}

static struct shape shape_of_stream(const struct stream *stream, size_t width) {
  struct shape shape = {0};
  struct reader columns = reader_of(stream->columns);
  for (size_t word = 0; word < width;) {
    struct column column = read_column(&columns);
    shape.by_source |= column.type == TYPE_SOURCE ? first_words(column_words(column)) << word : 0;
    word += column_words(column);
  }
  return shape;
}

static void project(const struct node *step, const struct shape *input, struct shape *shape) {
  struct reader code = reader_of(step->code);
  uint64_t copied = 0;
  shape->by_source = shape->key = 0;
  for (size_t word = 0; word < step->width; word++) {
    struct bytes expression = read_bytes16(&code);
    uint64_t read = expression_words(expression);
    shape->by_source |= (uint64_t)is_within(read, input->by_source) << word;
    if (expression_is_word(expression) && is_within(read, input->key)) {
      shape->key |= (uint64_t)1 << word;
      copied |= read;
    }
  }
  shape->has_key = input->has_key && copied == input->key;
}

static struct shape shape_of_step(const struct node *step, const struct shape *left,
                                  const struct shape *right) {
  uint64_t group = first_words(step->group);
  struct shape shape = {.by_source = left->by_source,
                        .key = left->key,
                        .has_key = left->has_key && step->phase != PHASE_FOLD,
                        .has_sums = left->has_sums || right->has_sums,
                        .groups_by_source = is_within(group, left->by_source)};
  shape.tells_of_sums = shape.has_sums;
  switch (step->primitive) {
    case PRIMITIVE_PROJECT:
      project(step, left, &shape);
      shape.tells_of_sums = false;
      break;
    case PRIMITIVE_MERGE:
    case PRIMITIVE_CONCAT:
    case PRIMITIVE_ONE_ROW:
      shape.by_source = step->phase == PHASE_FOLD ? shape.by_source : 0;
      shape.has_key = shape.tells_of_sums = false;
      break;
    case PRIMITIVE_LOOKUP:
      shape.by_source &= first_words(step->word);
      shape.has_key &= is_within(shape.key, first_words(step->word));
      shape.tells_of_sums = false;
      break;
    case PRIMITIVE_SORT:
    case PRIMITIVE_EWMA:
      shape.tells_of_sums = false;
      break;
    /* What these keep is always veiled, so that forgetting it shows nothing. */
    case PRIMITIVE_LAG:
      shape.tells_of_sums = step->state_width > 0;
      break;
    case PRIMITIVE_SESSION:
      shape.by_source &= group;
      shape.has_key = false;
      shape.has_sums = shape.tells_of_sums = true;
      break;
    case PRIMITIVE_REDUCE:
    case PRIMITIVE_UNIQUE:
    case PRIMITIVE_MEDIAN:
    case PRIMITIVE_QUANTILE:
      shape.by_source &= group;
      shape.key = group;
      shape.has_key = true;
      shape.has_sums |= step->primitive == PRIMITIVE_REDUCE && step->phase != PHASE_BATCH;
      break;
    case PRIMITIVE_JOIN:
    case PRIMITIVE_LEFT_JOIN:
      shape.has_one_left = left->has_key && is_within(left->key, group);
      shape.has_one_right = right->has_key && is_within(right->key, group);
      shape.has_key &= shape.has_one_right;
      break;
    default:
      break;
  }
  return shape;
}

void bounds_prepare(struct manifest *manifest) {
  struct node *nodes = manifest->nodes;
  for (size_t i = 0; i < manifest->stream_count; i++) {
    nodes[i].shape = shape_of_stream(&manifest->streams[i], nodes[i].width);
  }
  for (struct node *step = nodes + manifest->stream_count; step < nodes + manifest->node_count;
       step++) {
    step->shape = shape_of_step(step, &nodes[step->inputs[0]].shape,
                                &nodes[step->inputs[step->input_count - 1]].shape);
  }
}

static uint64_t most_groups(const struct node *step, uint64_t sources) {
  if (step->group == 0) {
    return 1;
  }
  return step->shape.groups_by_source ? lower(sources, UINT32_MAX) : UINT32_MAX;
}

static uint64_t most_kept_groups(const struct node *step, uint64_t sources) {
  return lower(most_groups(step, sources), KEPT_KEYS + (KEPT_KEYS_PER_SOURCE * sources));
}

/* No factor is above UINT32_MAX, so no product wraps. */
uint64_t bound_of_rows(const struct node *step, uint64_t left, uint64_t right, uint64_t sources) {
  switch (step->primitive) {
    case PRIMITIVE_MERGE:
    case PRIMITIVE_CONCAT:
      return left + right;
    case PRIMITIVE_REDUCE:
    case PRIMITIVE_UNIQUE:
    case PRIMITIVE_MEDIAN:
    case PRIMITIVE_QUANTILE:
      return lower(left, most_groups(step, sources));
    case PRIMITIVE_TOP_K:
      return lower(left, most_groups(step, sources) * step->limit);
    case PRIMITIVE_JOIN:
      return lower(left * (step->shape.has_one_right ? 1 : right),
                   (step->shape.has_one_left ? 1 : left) * right);
    case PRIMITIVE_LEFT_JOIN:
      return lower(left * (step->shape.has_one_right ? 1 : higher(right, 1)),
                   step->shape.has_one_left ? left + right : UINT64_MAX);
    case PRIMITIVE_SESSION:
      return most_kept_groups(step, sources);
    case PRIMITIVE_ONE_ROW:
      return 1;
    default:
      return left;
  }
}

uint64_t bound_of_pieces(const struct manifest *manifest, const struct node *fold, uint64_t rows,
                         uint64_t sources) {
  uint64_t merged = bound_of_rows(fold, rows, 0, sources);
  if (manifest_quorum(manifest) == 0) {
    return merged;
  }
  /* Each source may have a piece of its own beside the shared one. */
  return lower(rows, merged * (fold->group > 0 ? 2 : sources + 1));
}

uint64_t bound_of_averages(const struct node *step, uint64_t rows, uint64_t sources) {
  if (step->primitive == PRIMITIVE_EWMA) {
    return lower(rows, most_groups(step, sources));
  }
  return lower(rows, most_kept_groups(step, sources) * higher(step->limit, 1));
}
