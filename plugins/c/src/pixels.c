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
    *window = (Window){first, last - first + 1, job->images.strides[2] < 0, malloc(taps * sizeof *at)};
    for (size_t i = 0; window->offsets && i < taps; i++)
        window->offsets[i] = (window->mirrored ? last - at[i] : at[i] - first) * job->images.dims[3];
    return window->offsets;
}

static void load_row(const Strided *images, const Window *window, size_t image, ptrdiff_t row,
                     float *restrict out) {
    ptrdiff_t depth = images->dims[3], size = (ptrdiff_t)images->size, step = images->strides[2];
    const uint8_t *restrict from = images->data + (ptrdiff_t)image * images->strides[0] +
                                   row * images->strides[1] + window->first * step;
    if (window->mirrored) from += (window->count - 1) * step, step = -step;
    if (step != depth * size || (depth > 1 && images->strides[3] != size)) {
        for (ptrdiff_t x = 0; x < window->count; x++, from += step)
            for (ptrdiff_t c = 0; c < depth; c++)
                *out++ = load_sample(from + c * images->strides[3], images->size);
    } else if (size == 1) {
        for (ptrdiff_t i = 0; i < window->count * depth; i++) out[i] = from[i];
    } else {
        memcpy(out, from, (size_t)(window->count * depth) * sizeof *out);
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
            load_row(&job->images, &window, image, row, in);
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
    float *in = ok ? calloc(2 * loaded + size + LANES, sizeof *in) : NULL;
    for (size_t i = begin; in && i < end; i++) {
        float *total = memset(in + loaded, 0, loaded * sizeof *in), *line = total + loaded;
        for (size_t k = i % job->rows.count * job->rows.each, n = job->rows.each; n--; k++) {
            if (job->rows.weights[k] == 0) continue;
            load_row(&job->images, &window, i / job->rows.count, job->rows.at[k], in);
            add_scaled(in, job->rows.weights[k], loaded, total);
        }
        weigh_columns(&job->columns, window.offsets, total, depth, line);
        memcpy(job->out + i * size, line, size * sizeof *line);
    }
    if (!in) *job->failed = true;
    free(in), free(window.offsets);
}

static inline float lesser(float a, float b) { return a < b ? a : b; }
static inline float greater(float a, float b) { return a > b ? a : b; }

/* The sixth of the hue circle that `place` is in. It is 0 for what is out of range, or NaN. */
static inline int sector_of(float place) { return place >= 0 && place < 6 ? (int)place : 0; }

/* Gives red, green and blue the least, the middle and the greatest value, as in that sector. */
static inline void arrange(const float ranked[3], int sector, float *pixel) {
    static const uint8_t ranks[6][3] = {{2, 1, 0}, {1, 2, 0}, {0, 2, 1}, {0, 1, 2}, {1, 0, 2}, {2, 0, 1}};
    for (int c = 0; c < 3; c++) pixel[c] = ranked[ranks[sector][c]];
}

/* These use tables where branches would be mispredicted at most pixels. */
void adjust_hue(float *pixel, size_t count, float delta) {
    static const uint8_t sectors[2][2][2] = {{{5, 4}, {0, 0}}, {{2, 3}, {1, 1}}};
    static const float flip[2][2] = {{0, 1}, {1, -1}};
    for (; count--; pixel += 3) {
        float low = lesser(pixel[0], pixel[1]), high = greater(pixel[0], pixel[1]), blue = pixel[2];
        float least = lesser(low, blue), most = greater(high, blue), spread = most - least;
        int sector = sectors[pixel[0] < pixel[1]][blue < low][blue > high];
        float share = (lesser(greater(blue, low), high) - least) / spread;
        float hue = most == least ? 0 : sector + (flip[sector & 1][0] + flip[sector & 1][1] * share);
        hue += delta * 6;
        if (!(fabsf(hue) < 12)) hue = fmodf(hue, 6);
        hue += 6.0f * (hue < 0) + 6.0f * (hue < -6);
        hue -= 6.0f * (hue >= 6);
        sector = sector_of(hue);
        share = flip[sector & 1][0] + flip[sector & 1][1] * (hue - sector);
        arrange((float[]){least, least + share * spread, most}, sector, pixel);
    }
}

void adjust_saturation(float *pixel, size_t count, float factor) {
    static const double starts[3] = {0, 2.0 / 6, 4.0 / 6};
    for (; count--; pixel += 3) {
        float red = pixel[0], green = pixel[1], blue = pixel[2];
        float value = greater(red, greater(green, blue));
        float spread = value - lesser(red, lesser(green, blue));
        float saturation = lesser(greater((value > 0 ? spread / value : 0) * factor, 0), 1);
        float turns[3] = {green - blue, blue - red, red - green};
        int top = (red != value) * (1 + (green != value));
        float hue = spread > 0 ? (float)(1 / (6 * spread) * turns[top] + starts[top]) : 0;
        hue += hue < 0;
        float place = (hue < 1 ? hue : 0) * 6, chroma = saturation * value, least = value - chroma;
        int sector = sector_of(place);
        float middle = chroma * (1 - fabsf(place - (sector & 6) - 1));
        arrange((float[]){least, middle + least, chroma + least}, sector, pixel);
    }
}
