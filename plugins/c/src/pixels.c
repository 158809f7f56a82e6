#include "pixels.h"

#include <math.h>
#include <stdlib.h>

/* A fused multiply-add rounds otherwise than TensorFlow and NumPy do. */
#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#elif defined(__GNUC__)
#pragma GCC optimize("fp-contract=off")
#endif

/* Pixels of up to this many channels are worked on as one vector, which spills into the next. */
enum { LANES = 4 };

static inline float load_sample(const uint8_t *from, size_t size) {
    float value;
    if (size == 1) return *from;
    memcpy(&value, from, sizeof value);
    return value;
}

/* The part of an input row that the columns draw on, as floats in the order of memory. */
typedef struct {
    ptrdiff_t first, count; /* In pixels. */
    bool mirrored;
    ptrdiff_t *offsets; /* The columns' taps, as indices of the floats. */
} Window;

static bool open_window(const Resizing *job, Window *window) {
    size_t taps = job->columns.count * job->columns.each;
    ptrdiff_t first = PTRDIFF_MAX, last = 0, *at = job->columns.at;
    for (size_t i = 0; i < taps; i++) {
        if (at[i] < first) first = at[i];
        if (at[i] > last) last = at[i];
    }
    ptrdiff_t *offsets = malloc(taps * sizeof *at);
    *window = (Window){first, last - first + 1, job->images.strides[2] < 0, offsets};
    for (size_t i = 0; offsets && i < taps; i++)
        offsets[i] = (window->mirrored ? last - at[i] : at[i] - first) * job->images.dims[3];
    return offsets;
}

/* With a `weight`, adds that many times the row to `out`. */
SPECIALIZED void load_row(const Strided *images, const Window *window, size_t image, ptrdiff_t row,
                          const float *weight, float *restrict out) {
    ptrdiff_t depth = images->dims[3], size = (ptrdiff_t)images->size, step = images->strides[2];
    const uint8_t *restrict from = images->data + (ptrdiff_t)image * images->strides[0] +
                                   row * images->strides[1] + window->first * step;
    if (window->mirrored) from += (window->count - 1) * step, step = -step;
    float times = weight ? *weight : 1;
    if (step != depth * size || (depth > 1 && images->strides[3] != size)) {
        for (ptrdiff_t x = 0; x < window->count; x++, from += step)
            for (ptrdiff_t c = 0; c < depth; c++, out++) {
                float sample = load_sample(from + c * images->strides[3], images->size);
                *out = weight ? *out + sample * times : sample;
            }
    } else if (size == 1) {
        for (ptrdiff_t i = 0, count = window->count * depth; i < count; i++)
            out[i] = weight ? out[i] + from[i] * times : from[i];
    } else {
        for (ptrdiff_t i = 0, count = window->count * depth; i < count; i++) {
            float sample = load_sample(from + 4 * i, 4);
            out[i] = weight ? out[i] + sample * times : sample;
        }
    }
}

SPECIALIZED void mix(const float *restrict first, const float *restrict second, float share,
                     size_t count, float *restrict out) {
    for (size_t i = 0; i < count; i++) out[i] = first[i] + (second[i] - first[i]) * share;
}

SPECIALIZED void add_scaled(const float *restrict from, float weight, size_t count,
                            float *restrict total) {
    for (size_t i = 0; i < count; i++) total[i] += from[i] * weight;
}

SPECIALIZED void mix_columns(const Taps *columns, const ptrdiff_t *offsets, const float *in,
                             size_t depth, size_t lanes, float *out) {
    const float *weights = columns->weights;
    for (size_t x = 0, count = columns->count; x < count; x++, out += depth)
        mix(in + offsets[2 * x], in + offsets[2 * x + 1], weights[2 * x + 1], lanes, out);
}

void interpolate_rows(const void *resizing, size_t begin, size_t end) {
    const Resizing *job = resizing;
    size_t depth = (size_t)job->images.dims[3], size = job->columns.count * depth;
    Window window;
    bool ok = open_window(job, &window);
    size_t loaded = (size_t)window.count * depth + LANES;
    float *in = ok ? calloc(loaded + 2 * (size + LANES), sizeof *in) : NULL;
    /* Input rows that are already interpolated along the width. An even and an odd one are kept. */
    ptrdiff_t held[2] = {-1, -1};
    for (size_t i = begin; in && i < end; i++) {
        size_t image = i / job->rows.count, y = i % job->rows.count;
        const float *lines[2];
        if (!y) held[0] = held[1] = -1;
        for (size_t side = 0; side < 2; side++) {
            ptrdiff_t row = job->rows.at[2 * y + side];
            float *line = in + loaded + (size_t)(row & 1) * (size + LANES);
            lines[side] = line;
            if (held[row & 1] == row) continue;
            held[row & 1] = row;
            load_row(&job->images, &window, image, row, NULL, in);
            if (depth == 1)
                mix_columns(&job->columns, window.offsets, in, 1, 1, line);
            else if (depth <= LANES)
                mix_columns(&job->columns, window.offsets, in, depth, LANES, line);
            else
                mix_columns(&job->columns, window.offsets, in, depth, depth, line);
        }
        mix(lines[0], lines[1], job->rows.weights[2 * y + 1], size, job->out + i * size);
    }
    if (!in) *job->failed = true;
    free(in), free(window.offsets);
}

static void weigh_columns(const Taps *columns, const ptrdiff_t *offsets, const float *in,
                          size_t depth, float *out) {
    for (size_t x = 0; x < columns->count; x++) {
        const float *weights = columns->weights + x * columns->each;
        for (size_t c = 0; c < depth; c += LANES) {
            float total[LANES] = {0};
            for (size_t k = 0; k < columns->each; k++)
                if (weights[k] != 0)
                    add_scaled(in + offsets[x * columns->each + k] + c, weights[k], LANES, total);
            memcpy(out + x * depth + c, total, sizeof total);
        }
    }
}

void resample_rows(const void *resizing, size_t begin, size_t end) {
    const Resizing *job = resizing;
    size_t depth = (size_t)job->images.dims[3], size = job->columns.count * depth;
    Window window;
    bool ok = open_window(job, &window);
    size_t loaded = (size_t)window.count * depth + LANES;
    float *in = ok ? calloc(loaded + size + LANES, sizeof *in) : NULL;
    for (size_t i = begin; in && i < end; i++) {
        float *total = memset(in, 0, loaded * sizeof *in), *line = total + loaded;
        for (size_t k = i % job->rows.count * job->rows.each, n = job->rows.each; n--; k++) {
            if (job->rows.weights[k] == 0) continue;
            size_t image = i / job->rows.count;
            load_row(&job->images, &window, image, job->rows.at[k], job->rows.weights + k, total);
        }
        weigh_columns(&job->columns, window.offsets, total, depth, line);
        memcpy(job->out + i * size, line, size * sizeof *line);
    }
    if (!in) *job->failed = true;
    free(in), free(window.offsets);
}

/* Like `?:`, but compilers make no branch of it, and so can make vectors of the loops. */
static inline float pick(int condition, float yes, float no) {
    union {
        float value;
        int32_t bits;
    } first = {yes}, second = {no};
    first.bits = (first.bits & -condition) | (second.bits & ~-condition);
    return first.value;
}

static inline float lesser(float a, float b) { return pick(a < b, a, b); }
static inline float greater(float a, float b) { return pick(a > b, a, b); }

static inline float whole_part(float place) { return (float)(int)lesser(greater(place, 0), 5); }

/* The pixels that are changed at a time. Each colour has an array, to fill vectors. */
enum { BLOCK = 256 };
typedef float Planes[3][BLOCK];

static inline int is_either(float sector, float one, float other) {
    return (sector == one) | (sector == other);
}

static inline int is_odd(float sector) { return is_either(sector, 1, 3) | (sector == 5); }

/* Gives red, green and blue their values, as they rank in that sixth of the hue circle. */
SPECIALIZED void arrange(float least, float middle, float most, float sector, Planes rgb,
                         size_t i) {
    float red = pick(is_either(sector, 1, 4), middle, least);
    float green = pick(is_either(sector, 0, 3), middle, least);
    float blue = pick(is_either(sector, 2, 5), middle, least);
    rgb[0][i] = pick(is_either(sector, 0, 5), most, red);
    rgb[1][i] = pick(is_either(sector, 1, 2), most, green);
    rgb[2][i] = pick(is_either(sector, 3, 4), most, blue);
}

static void turn_hues(Planes rgb, size_t count, float delta) {
    /* Whole circles are taken off after the sum is rounded. At most two remain. */
    float turn = delta * 6, circles = turn - fmodf(turn, 6);
    for (size_t i = 0; i < count; i++) {
        float red = rgb[0][i], green = rgb[1][i], blue = rgb[2][i];
        float low = lesser(red, green), high = greater(red, green);
        float least = lesser(low, blue), most = greater(high, blue), spread = most - least;
        float rising = pick(blue < low, 1, pick(blue > high, 3, 2));
        float falling = pick(blue < low, 0, pick(blue > high, 4, 5));
        float sector = pick(red < green, rising, falling);
        float share = (lesser(greater(blue, low), high) - least) / spread;
        float hue = sector + pick(is_odd(sector), 1 - share, share);
        hue = pick(most == least, 0, hue) + turn - circles;
        hue += pick(hue < 0, 6, 0);
        hue -= pick(hue >= 6, 6, 0);
        sector = whole_part(hue);
        share = pick(is_odd(sector), 1 - (hue - sector), hue - sector);
        arrange(least, least + share * spread, most, sector, rgb, i);
    }
}

static void saturate(Planes rgb, size_t count, float factor) {
    for (size_t i = 0; i < count; i++) {
        float red = rgb[0][i], green = rgb[1][i], blue = rgb[2][i];
        float value = greater(red, greater(green, blue));
        float spread = value - lesser(red, lesser(green, blue)), saturation = spread / value;
        saturation = lesser(greater(pick(value > 0, saturation, 0) * factor, 0), 1);
        float turn = pick(green == value, blue - red, red - green);
        turn = pick(red == value, green - blue, turn);
        float sixths = pick(red == value, 0, pick(green == value, 2, 4));
        float hue = (float)(1 / (6 * spread) * turn + sixths * (1.0 / 6));
        hue = pick(spread > 0, hue, 0);
        hue += pick(hue < 0, 1, 0);
        float place = pick(hue < 1, hue, 0) * 6;
        float chroma = saturation * value, least = value - chroma;
        float middle = chroma * (1 - fabsf(place - 2 * whole_part(place / 2) - 1));
        arrange(least, middle + least, chroma + least, whole_part(place), rgb, i);
    }
}

static void in_blocks(float *pixels, size_t count, float amount,
                      void change(Planes, size_t, float)) {
    Planes rgb;
    for (size_t some; count; count -= some, pixels += 3 * some) {
        some = min_size(count, BLOCK);
        for (size_t i = 0; i < some; i++)
            for (size_t c = 0; c < 3; c++) rgb[c][i] = pixels[3 * i + c];
        change(rgb, some, amount);
        for (size_t i = 0; i < some; i++)
            for (size_t c = 0; c < 3; c++) pixels[3 * i + c] = rgb[c][i];
    }
}

void adjust_hue(float *pixels, size_t count, float delta) {
    in_blocks(pixels, count, delta, turn_hues);
}

void adjust_saturation(float *pixels, size_t count, float factor) {
    in_blocks(pixels, count, factor, saturate);
}
