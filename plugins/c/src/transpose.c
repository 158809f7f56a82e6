/* Any permutation is cut into 2-D tiles. A tile's rows run over the axes that are innermost in
   the output, and its columns over those innermost in the input, so that both are touched in
   runs. Each side may span several short axes, through a table of offsets. Only a side's
   outermost axis is cut into chunks, so all tiles share the same two tables. */
#include "transpose.h"

#include <stdlib.h>

#include "kernels.h"
#include "threads.h"

enum { MAX_SIDE = 1024 };

typedef struct {
    size_t count;
    ptrdiff_t src, dst; /* Strides. */
    size_t chunk;       /* How much of the axis one tile covers; 0 while it belongs to no side. */
} Axis;

/* The rows or the columns of a tile. */
typedef struct {
    int axes[MAX_RANK], rank; /* From the innermost. */
    size_t inner;             /* The product of all but the last, which are covered whole. */
    size_t length;
} Side;

typedef struct {
    const uint8_t *src;
    uint8_t *dst;
    int rank;
    Axis axes[MAX_RANK];
    Side rows, columns;
    Tile tile;
    ptrdiff_t row_at[MAX_SIDE], column_at[MAX_SIDE];
    Shuffles shuffles;
} Plan;

size_t packed_size(const Strided *array) {
    size_t size = array->size;
    for (int i = 0; i < array->rank; i++) size *= (size_t)array->dims[i];
    return size;
}

/* Drops axes of length 1, merges those that stay together, and makes a contiguous innermost
   axis part of the element. */
static void simplify(const Strided *array, Plan *plan) {
    Axis *axes = plan->axes;
    int rank = 0;
    for (int i = 0; i < array->rank; i++) {
        size_t count = (size_t)array->dims[i];
        if (count == 1) continue;
        if (rank && (size_t)axes[rank - 1].src == count * (size_t)array->strides[i])
            count *= axes[--rank].count;
        axes[rank++] = (Axis){count, array->strides[i], 0, 0};
    }
    size_t size = array->size;
    if (rank && axes[rank - 1].src == (ptrdiff_t)size) size *= axes[--rank].count;
    plan->rank = rank;
    plan->tile.size = size;
    for (int i = rank - 1; i >= 0; size *= axes[i--].count) axes[i].dst = (ptrdiff_t)size;
}

static size_t distance(ptrdiff_t stride) { return stride < 0 ? 0 - (size_t)stride : (size_t)stride; }

/* The axis that would continue the rows in the output, or -1. */
static int next_row_axis(const Plan *plan) {
    int axis = plan->rank - 1 - plan->rows.rank;
    return axis >= 0 && !plan->axes[axis].chunk ? axis : -1;
}

/* The axis that would continue the columns in the input (at first, the densest), or -1. */
static int next_column_axis(const Plan *plan) {
    const Side *columns = &plan->columns;
    int best = -1;
    for (int i = plan->rank - 1; i >= 0; i--) {
        const Axis *axis = &plan->axes[i];
        if (axis->chunk) continue;
        if (columns->rank) {
            if ((size_t)axis->src == columns->length * (size_t)plan->axes[columns->axes[0]].src)
                return i;
        } else if (best < 0 || distance(axis->src) < distance(plan->axes[best].src)) {
            best = i;
        }
    }
    return best;
}

/* Lengthens a side toward `most`, by one step. Returns false if it cannot. */
static bool grow(Plan *plan, Side *side, size_t most) {
    Axis *last = side->rank ? &plan->axes[side->axes[side->rank - 1]] : NULL;
    if (!last || last->chunk == last->count) {
        int axis = side == &plan->rows ? next_row_axis(plan) : next_column_axis(plan);
        if (axis < 0 || 2 * side->length > most) return false;
        side->axes[side->rank++] = axis;
        side->inner = side->length;
        last = &plan->axes[axis];
    }
    size_t chunk = min_size(last->count, most / side->inner);
    if (chunk <= last->chunk) return false;
    last->chunk = chunk;
    side->length = side->inner * chunk;
    return true;
}

/* Chooses the sides. The rows take their first `head_start` elements before the columns may. */
static void choose_sides(Plan *plan, size_t head_start) {
    Side *rows = &plan->rows, *columns = &plan->columns;
    rows->rank = columns->rank = 0;
    rows->inner = rows->length = columns->inner = columns->length = 1;
    for (int i = 0; i < plan->rank; i++) plan->axes[i].chunk = 0;

    size_t size = plan->tile.size;
    size_t most_rows = max_size(256 / size, 2), most_columns = max_size(256 / size, 2);
    if (size >= 8) most_rows = max_size(most_rows, 16), most_columns = max_size(most_columns, 16);
    while (grow(plan, rows, head_start)) continue;
    for (bool grew = true; grew;) { /* Where both want an axis, the shorter side gets it. */
        grew = rows->length <= columns->length
                   ? grow(plan, rows, most_rows) || grow(plan, columns, most_columns)
                   : grow(plan, columns, most_columns) || grow(plan, rows, most_rows);
    }
    /* A side that is short leaves the other room to be long. */
    size_t area = most_rows * most_columns;
    while (grow(plan, rows, min_size(area / columns->length, MAX_SIDE))) continue;
    while (grow(plan, columns, min_size(area / rows->length, MAX_SIDE))) continue;
    plan->tile.step = columns->rank ? plan->axes[columns->axes[0]].src : 0;
}

/* Whether a side's elements are `step` bytes apart in the array where it is not contiguous. */
static bool has_step(const Plan *plan, const Side *side, size_t step) {
    const Axis *first = &plan->axes[side->axes[0]];
    return side->rank == 1 && (side == &plan->rows ? first->src : first->dst) == (ptrdiff_t)step;
}

static TileKind classify(const Plan *plan) {
    size_t size = plan->tile.size, rows = plan->rows.length, columns = plan->columns.length;
    if (size > 8 || (size & (size - 1)) || plan->tile.step != (ptrdiff_t)size || rows * columns < 64)
        return TILE_SCATTERED;
    bool short_rows = columns * size < LANE_BYTES, short_columns = rows * size < LANE_BYTES;
    if (short_rows && short_columns) return TILE_SCATTERED;
    if (short_rows)
        return has_step(plan, &plan->rows, columns * size) ? TILE_DEINTERLEAVE : TILE_SCATTERED;
    if (short_columns)
        return has_step(plan, &plan->columns, rows * size) ? TILE_INTERLEAVE : TILE_SCATTERED;
    return TILE_BLOCKS;
}

static void fill_offsets(const Plan *plan, const Side *side, ptrdiff_t *offsets) {
    size_t filled = 1;
    offsets[0] = 0;
    for (int i = 0; i < side->rank; i++) {
        const Axis *axis = &plan->axes[side->axes[i]];
        ptrdiff_t stride = side == &plan->rows ? axis->src : axis->dst;
        for (size_t j = 0; j < filled; j++)
            for (size_t k = 1; k < axis->chunk; k++)
                offsets[k * filled + j] = offsets[j] + (ptrdiff_t)k * stride;
        filled *= axis->chunk;
    }
}

static void fill_shuffles(Plan *plan) {
    bool interleave = plan->tile.kind == TILE_INTERLEAVE;
    size_t ways = interleave ? plan->rows.length : plan->columns.length, size = plan->tile.size;
    memset(plan->shuffles, 0x80, ways * sizeof *plan->shuffles);
    for (size_t plane = 0; plane < ways; plane++) {
        for (size_t byte = 0; byte < LANE_BYTES; byte++) {
            size_t within = byte & (size - 1), mixed = (byte - within) * ways + plane * size + within;
            size_t lane = mixed / LANE_BYTES, place = mixed % LANE_BYTES;
            if (interleave)
                plan->shuffles[lane][plane][place] = (uint8_t)byte;
            else
                plan->shuffles[plane][lane][byte] = (uint8_t)place;
        }
    }
}

/* Returns the number of tiles. */
static size_t plan_tiles(Plan *plan) {
    Tile *tile = &plan->tile;
    choose_sides(plan, 2);
    tile->kind = classify(plan);
    if (tile->kind == TILE_SCATTERED && plan->rows.length < 16) choose_sides(plan, 64);
    if (tile->kind == TILE_INTERLEAVE || tile->kind == TILE_DEINTERLEAVE) fill_shuffles(plan);
    fill_offsets(plan, &plan->rows, plan->row_at);
    fill_offsets(plan, &plan->columns, plan->column_at);
    tile->row_at = plan->row_at;
    tile->column_at = plan->column_at;
    tile->shuffles = &plan->shuffles;
    size_t tiles = 1;
    for (int i = 0; i < plan->rank; i++) {
        Axis *axis = &plan->axes[i];
        axis->chunk = max_size(axis->chunk, 1);
        tiles *= divide_up(axis->count, axis->chunk);
    }
    return tiles;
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

static void move_tiles(const void *context, size_t begin, size_t end) {
    const Plan *plan = context;
    const Kernels *table = kernels();
    Tile tile = plan->tile;
    Cursor at;
    seek(plan, begin, &at);
    for (size_t i = begin; i < end; i++, advance(plan, &at)) {
        tile.rows = length_at(plan, &plan->rows, &at);
        tile.columns = length_at(plan, &plan->columns, &at);
        table->move_tile(&tile, plan->src + at.src, plan->dst + at.dst);
    }
}

static void copy_range(const void *context, size_t begin, size_t end) {
    const Plan *plan = context;
    memcpy(plan->dst + begin, plan->src + begin, end - begin);
}

void pack(const Strided *array, uint8_t *out) {
    size_t bytes = packed_size(array);
    if (!bytes) return;
    Plan plan;
    plan.src = array->data;
    plan.dst = out;
    simplify(array, &plan);
    if (plan.rank)
        parallel_for(move_tiles, &plan, plan_tiles(&plan), bytes);
    else
        parallel_for(copy_range, &plan, bytes, bytes);
}
