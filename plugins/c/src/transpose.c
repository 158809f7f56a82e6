/* Walks the tiles of a plan, on as many threads as the job is worth. */
#include "transpose.h"

#include <stdlib.h>

#include "threads.h"
#include "tiling.h"

size_t packed_size(const Strided *array) {
    size_t size = array->size;
    for (int i = 0; i < array->rank; i++) size *= (size_t)array->dims[i];
    return size;
}

/* A tile's first element: its index along each axis, and its offsets in the two arrays. */
typedef struct {
    size_t index[MAX_RANK];
    ptrdiff_t src, dst;
} Cursor;

static void seek(const Plan *plan, size_t tile, Cursor *at) {
    at->src = at->dst = 0;
    for (int i = plan->rank - 1; i >= 0; i--) {
        const Axis *axis = &plan->axes[i];
        size_t chunks = divide_up(axis->count, axis->chunk);
        at->index[i] = tile % chunks * axis->chunk;
        at->src += (ptrdiff_t)at->index[i] * axis->src;
        at->dst += (ptrdiff_t)at->index[i] * axis->dst;
        tile /= chunks;
    }
}

static void advance(const Plan *plan, Cursor *at) {
    for (int i = plan->rank - 1; i >= 0; i--) {
        const Axis *axis = &plan->axes[i];
        bool wraps = at->index[i] + axis->chunk >= axis->count;
        ptrdiff_t by = wraps ? -(ptrdiff_t)at->index[i] : (ptrdiff_t)axis->chunk;
        at->index[i] += (size_t)by;
        at->src += by * axis->src;
        at->dst += by * axis->dst;
        if (!wraps) return;
    }
}

/* A side is shorter in the last tile along its outermost axis. */
static size_t length_at(const Plan *plan, const Side *side, const Cursor *at) {
    if (!side->rank) return 1;
    int last = side->axes[side->rank - 1];
    return side->inner * min_size(plan->axes[last].chunk, plan->axes[last].count - at->index[last]);
}

/* Room for one tile's rows or columns, an odd number of cache lines apart so that they spread
   over the cache's sets. */
typedef struct {
    uint8_t *data;
    ptrdiff_t at[MAX_SIDE];
    uint8_t room[];
} Stage;

/* Staging only saves time, so running out of memory just means going without. */
static Stage *new_stage(size_t runs, size_t run_size) {
    size_t stride = (divide_up(run_size, CACHE_LINE) | 1) * CACHE_LINE;
    Stage *stage = malloc(sizeof(Stage) + runs * stride + CACHE_LINE);
    if (!stage) return NULL;
    stage->data = stage->room + (0 - (uintptr_t)stage->room) % CACHE_LINE;
    for (size_t i = 0; i < runs; i++) stage->at[i] = (ptrdiff_t)(i * stride);
    return stage;
}

static void stage_rows(const Tile *tile, const uint8_t *src, Stage *stage) {
    enum { AHEAD = 8 };
    size_t row_size = tile->columns * tile->size;
    for (size_t row = 0; row < tile->rows; row++) {
        for (size_t i = 0; row + AHEAD < tile->rows && i < row_size; i += CACHE_LINE)
            PREFETCH(src + tile->row_at[row + AHEAD] + i);
        memcpy(stage->data + stage->at[row], src + tile->row_at[row], row_size);
    }
}

static void move_tiles(const void *context, size_t begin, size_t end) {
    const Plan *plan = context;
    const Kernels *table = kernels();
    size_t rows = plan->rows.length, columns = plan->columns.length, size = plan->tile.size;
    Stage *in = plan->stage_input ? new_stage(rows, columns * size) : NULL;
    Stage *out = plan->stream && table->stream_columns ? new_stage(columns, rows * size) : NULL;
    Tile tile = plan->tile;
    Cursor at;
    seek(plan, begin, &at);
    for (size_t i = begin; i < end; i++, advance(plan, &at)) {
        const uint8_t *src = plan->src + at.src;
        uint8_t *dst = plan->dst + at.dst;
        tile.rows = length_at(plan, &plan->rows, &at);
        tile.columns = length_at(plan, &plan->columns, &at);
        if (!in && !out) {
            table->move_tile(&tile, src, dst);
            continue;
        }
        Tile staged = tile;
        if (in) staged.row_at = in->at;
        if (out) staged.column_at = out->at;
        if (in) stage_rows(&tile, src, in);
        table->move_tile(&staged, in ? in->data : src, out ? out->data : dst);
        if (out) table->stream_columns(&tile, out->data, out->at, dst);
    }
    free(in);
    free(out);
}

static void copy_range(const void *context, size_t begin, size_t end) {
    const Plan *plan = context;
    memcpy(plan->dst + begin, plan->src + begin, end - begin);
}

void pack(const Strided *array, uint8_t *out) {
    size_t bytes = packed_size(array);
    if (!bytes) return;
    Plan plan;
    plan_tiles(array, out, &plan);
    if (plan.rank)
        parallel_for(move_tiles, &plan, plan.tiles, bytes);
    else
        parallel_for(copy_range, &plan, bytes, bytes);
}
