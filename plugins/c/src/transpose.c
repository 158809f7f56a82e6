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

static void prefetch_row(const Tile *tile, const uint8_t *src, size_t row) {
    for (size_t i = 0; i < tile->columns * tile->size; i += CACHE_LINE)
        PREFETCH(src + tile->row_at[row] + i);
}

static void stage_rows(const Tile *tile, const uint8_t *src, Stage *stage) {
    if (tile->step != (ptrdiff_t)tile->size) {
        Tile runs = {TILE_RUNS, tile->size, .layers = tile->rows, .rows = tile->columns,
                     .row_step = tile->step, .layer_src = tile->row_at, .layer_dst = stage->at};
        kernels()->move_tile(&runs, src, stage->data);
        return;
    }
    enum { AHEAD = 8 };
    for (size_t row = 0; row < tile->rows; row++) {
        if (row + AHEAD < tile->rows) prefetch_row(tile, src, row + AHEAD);
        memcpy(stage->data + stage->at[row], src + tile->row_at[row], tile->columns * tile->size);
    }
}

/* The partial cache lines at the ends of a streamed run go through the cache. */
static void prefetch_ends(const uint8_t *run, size_t size) {
    if ((uintptr_t)run % CACHE_LINE) PREFETCH(run);
    if ((uintptr_t)(run + size) % CACHE_LINE) PREFETCH(run + size);
}

/* Meanwhile it asks for the rows of the `next` tile, so that memory is busy in both directions. */
static void stream_columns(const Kernels *table, const Tile *tile, const Stage *stage, uint8_t *dst,
                           const uint8_t *next) {
    enum { AHEAD = 4 };
    size_t size = tile->rows * tile->size;
    for (size_t column = 0, row = 0; column < tile->columns; column++) {
        for (; row * tile->columns < (column + 1) * tile->rows; row++)
            prefetch_row(tile, next, row);
        if (column + AHEAD < tile->columns)
            prefetch_ends(dst + tile->column_at[column + AHEAD], size);
        table->stream_bytes(dst + tile->column_at[column], stage->data + stage->at[column], size);
    }
}

static void move_tiles(const void *context, size_t begin, size_t end) {
    const Plan *plan = context;
    const Kernels *table = kernels();
    size_t rows = plan->rows.length, columns = plan->columns.length, size = plan->tile.size;
    Stage *in = plan->stage_input ? new_stage(rows, columns * size) : NULL;
    Stage *out = plan->stream && table->stream_bytes ? new_stage(columns, rows * size) : NULL;
    Tile tile = plan->tile;
    Cursor at;
    seek(plan, begin, &at);
    for (size_t i = begin; i < end; i++) {
        const uint8_t *src = plan->src + at.src;
        uint8_t *dst = plan->dst + at.dst;
        tile.layers = length_at(plan, &plan->layers, &at);
        tile.rows = length_at(plan, &plan->rows, &at);
        tile.columns = length_at(plan, &plan->columns, &at);
        advance(plan, &at);
        if (!in && !out) {
            table->move_tile(&tile, src, dst);
            continue;
        }
        Tile staged = tile;
        if (in) {
            stage_rows(&tile, src, in);
            staged.kind = TILE_BLOCKS;
            staged.step = (ptrdiff_t)size;
            staged.row_at = in->at;
            staged.row_step = in->at[1];
        }
        if (out) {
            staged.column_at = out->at;
            staged.column_step = out->at[1];
        }
        table->move_tile(&staged, in ? in->data : src, out ? out->data : dst);
        if (out) stream_columns(table, &tile, out, dst, plan->src + at.src);
    }
    if (out) table->end_streaming();
    free(in);
    free(out);
}

static void copy_range(const void *context, size_t begin, size_t end) {
    const Plan *plan = context;
    memcpy(plan->dst + begin, plan->src + begin, end - begin);
}

/* How many bytes a plain copy would move in the same time, roughly. */
static size_t work_of(const Plan *plan) {
    const Tile *tile = &plan->tile;
    bool one_by_one = tile->kind == TILE_SCATTERED || (tile->kind == TILE_RUNS && tile->row_step);
    return max_size(3 * plan->bytes, one_by_one ? 8 * (plan->bytes / tile->size) : 0);
}

void pack(const Strided *array, uint8_t *out) {
    if (!packed_size(array)) return;
    Plan plan;
    plan_tiles(array, out, &plan);
    if (plan.rank)
        parallel_for(move_tiles, &plan, plan.tiles, work_of(&plan));
    else
        parallel_for(copy_range, &plan, plan.bytes, plan.bytes);
}
