#include "png.h"

/* A loop that is unrolled first is no longer made one vector. */
#ifdef _MSC_VER
#define KEEP_LOOP
#else
#define KEEP_LOOP _Pragma("GCC unroll 1")
#endif

enum { SUB = 1, UP, AVERAGE, PAETH, LANES = 8 };

static inline int16_t magnitude(int16_t x) { return x > (int16_t)-x ? x : (int16_t)-x; }

/* Chooses by masks, so that there is no branch to mispredict. */
static inline int16_t nearest(int16_t left, int16_t above, int16_t corner) {
    int16_t down = (int16_t)(above - corner), across = (int16_t)(left - corner);
    int16_t by_left = magnitude(down), by_above = magnitude(across);
    int16_t by_corner = magnitude((int16_t)(down + across));
    int16_t nearer = (int16_t)(left ^ ((left ^ above) & -(by_above < by_left)));
    int16_t by_nearer = by_above < by_left ? by_above : by_left;
    return (int16_t)(nearer ^ ((nearer ^ corner) & -(by_corner < by_nearer)));
}

/* Restores `lanes` bytes as one vector. Those past the pixel are garbage until the next one. */
SPECIALIZED void predict(int kind, const uint8_t *restrict in, const uint8_t *restrict above,
                         size_t lanes, int16_t *restrict left, int16_t *restrict corner,
                         uint8_t *restrict out) {
    KEEP_LOOP
    for (size_t c = 0; c < lanes; c++) {
        int16_t guess = kind == SUB       ? left[c]
                        : kind == AVERAGE ? (int16_t)(left[c] + above[c]) >> 1
                                          : nearest(left[c], above[c], corner[c]);
        left[c] = (in[c] + guess) & 255, corner[c] = above[c];
        out[c] = (uint8_t)left[c];
    }
}

SPECIALIZED void predict_row(int kind, const uint8_t *in, const uint8_t *above, size_t size,
                             size_t step, uint8_t *out) {
    int16_t left[LANES] = {0}, corner[LANES] = {0};
    size_t i = 0;
    if (step == 1)
        for (; i < size; i++) predict(kind, in + i, above + i, 1, left, corner, out + i);
    for (; i + LANES <= size; i += step)
        predict(kind, in + i, above + i, LANES, left, corner, out + i);
    for (; i < size; i += step) predict(kind, in + i, above + i, step, left, corner, out + i);
}

void unfilter_row(int kind, const uint8_t *in, const uint8_t *above, size_t size, size_t step,
                  uint8_t *out) {
    if (kind == SUB)
        predict_row(SUB, in, above, size, step, out);
    else if (kind == UP)
        for (size_t i = 0; i < size; i++) out[i] = (uint8_t)(in[i] + above[i]);
    else if (kind == AVERAGE)
        predict_row(AVERAGE, in, above, size, step, out);
    else if (kind == PAETH)
        predict_row(PAETH, in, above, size, step, out);
    else
        memcpy(out, in, size);
}
