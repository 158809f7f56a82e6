/* Resampling and colour adjustments, in float32 and in TensorFlow's order of operations. */
#ifndef TFCOMPAT_PIXELS_H
#define TFCOMPAT_PIXELS_H

#include "transpose.h"

/* Along one axis: output pixel `i` draws on the `each` input pixels from `at[i * each]` on.
   To interpolate, there are two, and `weights[i * 2 + 1]` is the share of the second. */
typedef struct {
    size_t count, each;
    ptrdiff_t *at;
    float *weights;
} Taps;

typedef struct {
    Strided images; /* Batch, height, width and channels, of bytes or floats. None is empty. */
    Taps rows, columns;
    float *out;
    volatile bool *failed; /* Set if memory runs out. */
} Resizing;

/* Tasks on a Resizing. The range counts output rows, through all the images. */
void interpolate_rows(const void *resizing, size_t begin, size_t end);
void resample_rows(const void *resizing, size_t begin, size_t end);

/* Change `count` RGB pixels in place. */
void adjust_hue(float *pixels, size_t count, float delta);
void adjust_saturation(float *pixels, size_t count, float factor);

#endif
