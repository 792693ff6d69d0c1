/*
 * Keeps what a few events hold from the host. docs/internals/stream-ta.md has the reasons.
 *
 * All that comes of a small segment is veiled: the host learns an upper bound on its rows, and
 * never their number. So it cannot be told that they do not fit either. Their window is then
 * **lost**: its steps go on being accepted, and only its sealed result says that it was too large.
 */
#pragma once

#include "worker.h"

/* A bound for rows of that width: not 0, and no more than the arena can hold. */
uint32_t veil_bound(const struct worker *worker, uint64_t rows, size_t width);

/* Where the fault of an open window is noted, or that of the one whose steps are running. */
enum window_status *veil_fault(struct worker *worker, uint64_t window);

/* Frees the veiled uArrays of such a window. */
void veil_lose(struct worker *worker, uint64_t window);

/* Loses the open window with the most veiled words. False if none has any. */
bool veil_lose_heaviest(struct worker *worker);

/* The arena's evictor. */
bool veil_give_way(void *context);

/* The most rows that a window's veiled pieces of the fold in that place can have. */
uint64_t veil_rows(const struct worker *worker, const struct window *window, size_t place);

/* Sets room aside for veiled windows, and returns the free bytes that the host is told. */
uint32_t veil_account(struct worker *worker);
