/* Undoes PNG's filters. */
#ifndef TFCOMPAT_PNG_H
#define TFCOMPAT_PNG_H

#include "base.h"

/* Restores one row of `size` bytes, a multiple of `step`, the bytes of a pixel (1 to 8). `above` is
   the restored row before it, or zeros. A `kind` that PNG does not define counts as no filter. */
void unfilter_row(int kind, const uint8_t *in, const uint8_t *above, size_t size, size_t step,
                  uint8_t *out);

#endif
