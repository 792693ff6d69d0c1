/* The most rows that a step can give, from the manifest and from counts that the host knows. */
#pragma once

#include "manifest.h"

/* Fills in the `shape` of each node of a well-formed manifest. */
void bounds_prepare(struct manifest *manifest);

/* `sources` is at least the number of sources, and `right` is 0 for a step with one input. */
uint64_t bound_of_rows(const struct node *step, uint64_t left, uint64_t right, uint64_t sources);

/* For all pieces of a fold together, once that many rows have gone into them. */
uint64_t bound_of_pieces(const struct manifest *manifest, const struct node *fold, uint64_t rows,
                         uint64_t sources);

/* For the rows that a step keeps, once it has had that many. */
uint64_t bound_of_averages(const struct node *step, uint64_t rows, uint64_t sources);
