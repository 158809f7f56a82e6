/* Chooses the kind of tile and its sides, by the element's size and the class of shape. */
#include "tiling.h"

/* A tile's input fits the first cache. Layers are passed over many times, so they take less. */
enum { TILE_BYTES = 32 << 10, LAYERS_BYTES = 8 << 10 };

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

static size_t distance(ptrdiff_t stride) {
    return stride < 0 ? 0 - (size_t)stride : (size_t)stride;
}

/* The axis that would continue the rows in the output, or -1. */
static int next_row_axis(const Plan *plan) {
    int axis = plan->rank - 1 - plan->rows.rank;
    return axis >= 0 && !plan->axes[axis].chunk ? axis : -1;
}

/* The axis that would continue the columns in the input (at first, the densest that is not a
   broadcast), or -1. */
static int next_column_axis(const Plan *plan) {
    const Side *columns = &plan->columns;
    int best = -1;
    for (int i = plan->rank - 1; i >= 0; i--) {
        const Axis *axis = &plan->axes[i];
        if (axis->chunk || !axis->src) continue;
        if (columns->rank) {
            if ((size_t)axis->src == columns->length * (size_t)plan->axes[columns->axes[0]].src)
                return i;
        } else if (best < 0 || distance(axis->src) < distance(plan->axes[best].src)) {
            best = i;
        }
    }
    return best;
}

static int next_axis(const Plan *plan, const Side *side) {
    if (side == &plan->rows) return next_row_axis(plan);
    if (side == &plan->columns) return next_column_axis(plan);
    int axis = plan->rank - 1; /* Layers take what is left, in the output's order. */
    while (axis >= 0 && plan->axes[axis].chunk) axis--;
    return axis;
}

/* Lengthens a side toward `most`, by one step. Returns false if it cannot. */
static bool grow(Plan *plan, Side *side, size_t most) {
    Axis *last = side->rank ? &plan->axes[side->axes[side->rank - 1]] : NULL;
    if (!last || last->chunk == last->count) {
        int axis = next_axis(plan, side);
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

/* The lengths that a tile's sides aim for. */
typedef struct {
    size_t head_start; /* What the rows take before the columns may take anything. */
    size_t rows, columns;
} Aim;

static void clear_sides(Plan *plan) {
    Side *sides[] = {&plan->layers, &plan->rows, &plan->columns};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        sides[i]->rank = 0;
        sides[i]->inner = sides[i]->length = 1;
    }
    for (int i = 0; i < plan->rank; i++) plan->axes[i].chunk = 0;
}

static void choose_sides(Plan *plan, Aim aim) {
    Side *rows = &plan->rows, *columns = &plan->columns;
    clear_sides(plan);
    while (grow(plan, rows, aim.head_start)) continue;
    for (bool grew = true; grew;) { /* Where both want an axis, the shorter side gets it. */
        grew = rows->length <= columns->length
                   ? grow(plan, rows, aim.rows) || grow(plan, columns, aim.columns)
                   : grow(plan, columns, aim.columns) || grow(plan, rows, aim.rows);
    }
    /* A side that is short leaves the other room to be long. */
    size_t area = aim.rows * aim.columns;
    while (grow(plan, rows, min_size(area / columns->length, MAX_SIDE))) continue;
    while (grow(plan, columns, min_size(area / rows->length, MAX_SIDE))) continue;
    plan->tile.step = columns->rank ? plan->axes[columns->axes[0]].src : 0;
}

/* Whether a side's elements are `step` bytes apart, in the array where it is not innermost. */
static bool has_step(const Plan *plan, const Side *side, size_t step) {
    for (int i = 0; i < side->rank; i++) {
        const Axis *axis = &plan->axes[side->axes[i]];
        if ((side == &plan->rows ? axis->src : axis->dst) != (ptrdiff_t)step) return false;
        step *= axis->count;
    }
    return true;
}

/* Whether a side is a few whole channels, which follow one another along the other side. From
   eight on, blocks take fewer shuffles. */
static bool is_channels(const Plan *plan, const Side *side, const Side *other) {
    size_t size = plan->tile.size;
    if (side->length >= 8 || other->length * size < 64) return false;
    const Axis *last = &plan->axes[side->axes[side->rank - 1]];
    return last->chunk == last->count && has_step(plan, other, side->length * size);
}

static TileKind classify(const Plan *plan) {
    const Side *rows = &plan->rows, *columns = &plan->columns;
    size_t size = plan->tile.size;
    if (plan->tile.step != (ptrdiff_t)size) return TILE_SCATTERED;
    if (is_channels(plan, columns, rows)) return TILE_DEINTERLEAVE;
    if (is_channels(plan, rows, columns)) return TILE_INTERLEAVE;
    bool too_thin = size > 1 && min_size(rows->length, columns->length) < 4;
    return too_thin || rows->length * columns->length < 40 ? TILE_SCATTERED : TILE_BLOCKS;
}

static TileKind try_sides(Plan *plan, size_t rows, size_t columns) {
    choose_sides(plan, (Aim){2, rows, columns});
    return plan->tile.kind = classify(plan);
}

static size_t first_count(const Plan *plan, const Side *side) {
    return min_size(plan->axes[side->axes[0]].count, MAX_SIDE);
}

/* Whether the columns are whole cache lines of the output. */
static bool writes_lines(const Plan *plan) {
    const Axis *last = &plan->axes[plan->rows.axes[plan->rows.rank - 1]];
    size_t run = plan->rows.length * plan->tile.size;
    return ((uintptr_t)plan->dst | run | last->count * (size_t)last->dst) % CACHE_LINE == 0;
}

/* Streaming pays when the output is too large to stay in the cache anyway, and is written in
   many scattered runs. */
static bool writes_far(const Plan *plan) {
    return plan->bytes >= 8 << 20 && plan->columns.length > 8 &&
           !has_step(plan, &plan->columns, plan->rows.length * plan->tile.size);
}

/* A block of small elements reads more rows at once than one cache set holds. */
static bool rows_collide(const Plan *plan) {
    ptrdiff_t stride = plan->axes[plan->rows.axes[0]].src;
    return plan->tile.size <= 2 && plan->bytes >= 1 << 18 &&
           plan->columns.length * plan->tile.size >= CACHE_LINE && stride && collides(stride);
}

/* A staged tile stays in the cache between its two copies, so it is narrow. A run's partial cache
   lines cannot be streamed, so runs that have them must be long. */
static bool choose_stages(Plan *plan) {
    size_t size = plan->tile.size, run = writes_far(plan) && !writes_lines(plan) ? 1024 : 256;
    if (try_sides(plan, run / size, 256 / size) != TILE_BLOCKS) return false;
    plan->stream = writes_far(plan) && (writes_lines(plan) || plan->rows.length * size >= 512);
    plan->stage_input = rows_collide(plan);
    return plan->stream || plan->stage_input;
}

static bool choose_transposes(Plan *plan) {
    size_t size = plan->tile.size;
    if (8 % size) return false;
    /* Wide tiles read long runs, which the CPU fetches ahead. */
    size_t best_rows = 256 / size, best_columns = MAX_SIDE / size;
    TileKind kind = try_sides(plan, best_rows, best_columns);
    size_t rows = plan->rows.length, columns = plan->columns.length;
    if (plan->tile.step != (ptrdiff_t)size) /* Small elements are worth gathering into rows. */
        return plan->stage_input = size <= 2 && rows >= 8 && columns >= 32;
    if (kind == TILE_DEINTERLEAVE || kind == TILE_INTERLEAVE) return true;
    if (min_size(rows, columns) <= MOST_WAYS && plan->rows.rank + plan->columns.rank > 2) {
        /* Channels may follow one another within the first axes, though not beyond them. */
        kind = try_sides(plan, first_count(plan, &plan->rows), first_count(plan, &plan->columns));
        if (kind == TILE_DEINTERLEAVE || kind == TILE_INTERLEAVE) return true;
        kind = try_sides(plan, best_rows, best_columns);
    }
    if (kind == TILE_BLOCKS && (writes_far(plan) || rows_collide(plan)) && !choose_stages(plan))
        try_sides(plan, best_rows, best_columns);
    return kind == TILE_BLOCKS;
}

/* Walks an axis from its other end, in both arrays. */
static void flip(Plan *plan, Axis *axis) {
    plan->src += (ptrdiff_t)(axis->count - 1) * axis->src;
    plan->dst += (ptrdiff_t)(axis->count - 1) * axis->dst;
    axis->src = -axis->src;
    axis->dst = -axis->dst;
}

/* Rows that run backward, as in a rotation, are contiguous from their other end. */
static bool choose_flipped_transposes(Plan *plan) {
    clear_sides(plan);
    int densest = next_column_axis(plan);
    if (densest < 0 || densest == plan->rank - 1) return false;
    Axis *axis = &plan->axes[densest];
    if (axis->src != -(ptrdiff_t)plan->tile.size) return false;
    flip(plan, axis);
    if (choose_transposes(plan)) return true;
    flip(plan, axis);
    return false;
}

/* Where the innermost axes only rearrange short windows of the input, as in a batch of small
   matrices or from RGB to BGR. Windows shorter than a lane must follow one another. */
static bool choose_windows(Plan *plan) {
    size_t size = plan->tile.size, window = size, extent = size;
    for (int i = plan->rank - 1; i > 0 && size < LANE_BYTES; i--) {
        const Axis *axis = &plan->axes[i], *outer = axis - 1;
        window *= axis->count;
        extent += (axis->count - 1) * distance(axis->src);
        if (window > MOST_WAYS * LANE_BYTES) return false;
        bool adjacent = outer->src == (ptrdiff_t)window && outer->count >= LANE_BYTES;
        if (extent != window || (window < LANE_BYTES && !adjacent)) continue;
        clear_sides(plan);
        while (grow(plan, &plan->rows, window / size)) continue;
        plan->columns.axes[plan->columns.rank++] = i - 1;
        grow(plan, &plan->columns, min_size(TILE_BYTES / window, MAX_SIDE));
        plan->tile.kind = TILE_WINDOWS;
        plan->tile.step = outer->src;
        return true;
    }
    return false;
}

/* Where the output's innermost axis is long, and the densest in the input too. */
static bool choose_runs(Plan *plan) {
    const Axis *inner = &plan->axes[plan->rank - 1];
    size_t size = plan->tile.size;
    if (LANE_BYTES % size || (inner->src ? inner->count < 16 : inner->count * size < 32))
        return false;
    for (int i = 0; i < plan->rank - 1; i++)
        if (plan->axes[i].src && distance(plan->axes[i].src) < distance(inner->src)) return false;
    clear_sides(plan);
    grow(plan, &plan->rows, TILE_BYTES / size);
    plan->tile.kind = TILE_RUNS;
    plan->tile.step = 0;
    return true;
}

static void choose_scattered(Plan *plan) {
    size_t size = plan->tile.size, side = 64;
    while (side > 1 && size > TILE_BYTES / (side * side)) side /= 2;
    plan->tile.kind = TILE_SCATTERED;
    /* Large elements are long runs already, and are best written in order. */
    choose_sides(plan, size < 512 ? (Aim){2, side, side} : (Aim){side * side, side * side, 1});
    if (size >= CACHE_LINE) return;
    ptrdiff_t stride = plan->axes[plan->rank - 1].src;
    if (size >= 8 && plan->rows.length > 8 && plan->tile.step && stride && collides(stride))
        choose_sides(plan, (Aim){2, 8, MAX_SIDE}); /* No more rows than a cache set holds. */
    else if (plan->rows.length < 16)
        choose_sides(plan, (Aim){256, side, side}); /* Or the time goes on starting loops. */
}

void plan_tiles(const Strided *array, uint8_t *out, Plan *plan) {
    plan->src = array->data;
    plan->dst = out;
    plan->bytes = packed_size(array);
    simplify(array, plan);
    if (!plan->rank) return;
    plan->stream = plan->stage_input = false;
    if (!choose_windows(plan) && !choose_runs(plan) && !choose_flipped_transposes(plan) &&
        !choose_transposes(plan))
        choose_scattered(plan);
    if (!plan->stream && !plan->stage_input) {
        size_t area = plan->rows.length * plan->columns.length * plan->tile.size;
        while (grow(plan, &plan->layers, min_size(LAYERS_BYTES / area, MAX_LAYERS))) continue;
    }
    fill_tables(plan);
    plan->tiles = 1;
    for (int i = 0; i < plan->rank; i++) {
        Axis *axis = &plan->axes[i];
        axis->chunk = max_size(axis->chunk, 1);
        plan->tiles *= divide_up(axis->count, axis->chunk);
    }
}
