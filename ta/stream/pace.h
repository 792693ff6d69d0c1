/*
 * A query with no window. Each tick lets out room for the manifest's number of rows, whatever it
 * has, so neither the time nor the size of a result tells the host of an alert. Other rows wait.
 */
#pragma once

#include "worker.h"

/* Replaces the rows of the result under way, by those whose turn has come. */
void pace_result(struct worker *worker);
