/* Takes the place of kernels_vector.c, to show what the vector kernels gain. */
#include "kernels.h"

const struct kernels *best_kernels(void) {
  return &SCALAR_KERNELS;
}
