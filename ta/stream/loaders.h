/* The two ways in which events.c gets a batch's events into the rows of an open uArray. */
#pragma once

#include "batch.h"

/* In the place of the time of an event that is out of range. As a u64 it is after every time. */
#define NO_TIME (-1)

/* What can be told before there are rows. */
struct survey {
  size_t count;
  /* Unless this is false, the rows need their times, to mark and to sort them. */
  bool is_irregular;
  struct range times; /* If they are regular. */
  struct bytes json;  /* The object or the array, if the batch is JSON. */
};

/* Each is false if the batch is unusable. If rows have a time, it is their first word. */

MUST_CHECK bool columns_survey(struct workspace *workspace, const struct manifest *manifest,
                               uint8_t stream, const struct batch *batch, struct survey *survey);
MUST_CHECK bool columns_load(struct workspace *workspace, const struct manifest *manifest,
                             uint8_t stream, const struct batch *batch, struct uarray *array);

MUST_CHECK bool json_survey(const struct manifest *manifest, uint8_t stream,
                            const struct batch *batch, struct survey *survey);
/* Its rows always have a time. */
void json_load(const struct manifest *manifest, uint8_t stream, const struct batch *batch,
               const struct survey *survey, struct uarray *array);
