#pragma once

#include <stdbool.h>

/* Whether this processor has vector kernels, and they equal the scalar ones on seeded inputs. */
bool vector_kernels_agree(void);
