#include "png.h"

#include <stdlib.h>

enum { SUB = 1, UP, AVERAGE, PAETH, MOST_STEP = 8 };

static inline int nearest(int left, int above, int corner) {
    int by_left = abs(above - corner), by_above = abs(left - corner);
    int by_corner = abs(left + above - 2 * corner);
    if (by_above < by_left) by_left = by_above, left = above;
    return by_corner < by_left ? corner : left;
}

/* The pixel to the left stays in registers. */
SPECIALIZED void predict(int kind, const uint8_t *restrict in, const uint8_t *restrict above,
                         size_t size, size_t step, uint8_t *restrict out) {
    uint8_t left[MOST_STEP] = {0}, corner[MOST_STEP] = {0};
    for (size_t i = 0; i < size; i += step) {
        for (size_t c = 0; c < step; c++) {
            int guess = kind == SUB       ? left[c]
                        : kind == AVERAGE ? (left[c] + above[i + c]) >> 1
                                          : nearest(left[c], above[i + c], corner[c]);
            out[i + c] = left[c] = (uint8_t)(in[i + c] + guess);
            corner[c] = above[i + c];
        }
    }
}

SPECIALIZED void predict_kind(int kind, const uint8_t *in, const uint8_t *above, size_t size,
                              size_t step, uint8_t *out) {
    if (kind == SUB) predict(SUB, in, above, size, step, out);
    if (kind == AVERAGE) predict(AVERAGE, in, above, size, step, out);
    if (kind == PAETH) predict(PAETH, in, above, size, step, out);
}

void unfilter_row(int kind, const uint8_t *in, const uint8_t *above, size_t size, size_t step,
                  uint8_t *out) {
    if (kind < SUB || kind > PAETH)
        memcpy(out, in, size);
    else if (kind == UP)
        for (size_t i = 0; i < size; i++) out[i] = (uint8_t)(in[i] + above[i]);
    else if (step == 1)
        predict_kind(kind, in, above, size, 1, out);
    else if (step == 3)
        predict_kind(kind, in, above, size, 3, out);
    else if (step == 4)
        predict_kind(kind, in, above, size, 4, out);
    else
        predict_kind(kind, in, above, size, step, out);
}
