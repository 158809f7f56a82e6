#include "tiling.h"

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

/* The lengths that a tile's sides aim for. */
typedef struct {
    size_t head_start; /* What the rows take before the columns may take anything. */
    size_t rows, columns;
} Aim;

static void choose_sides(Plan *plan, Aim aim) {
    Side *rows = &plan->rows, *columns = &plan->columns;
    rows->rank = columns->rank = 0;
    rows->inner = rows->length = columns->inner = columns->length = 1;
    for (int i = 0; i < plan->rank; i++) plan->axes[i].chunk = 0;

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

static TileKind classify(const Plan *plan) {
    size_t size = plan->tile.size, rows = plan->rows.length, columns = plan->columns.length;
    if (plan->tile.step != (ptrdiff_t)size || rows * columns < 64) return TILE_SCATTERED;
    bool short_rows = columns * size < LANE_BYTES, short_columns = rows * size < LANE_BYTES;
    if (!short_rows && !short_columns) return TILE_BLOCKS;
    if (rows * columns < 256) return TILE_SCATTERED; /* Not worth loading the shuffles. */
    if (short_rows)
        return has_step(plan, &plan->rows, columns * size) ? TILE_DEINTERLEAVE : TILE_SCATTERED;
    return has_step(plan, &plan->columns, rows * size) ? TILE_INTERLEAVE : TILE_SCATTERED;
}

/* Streaming pays when the output is too large to stay in the cache anyway, and is written in
   scattered runs. Those must be whole cache lines. */
static bool can_stream(const Plan *plan, size_t bytes) {
    size_t run = plan->rows.length * plan->tile.size;
    if (bytes < 8 << 20 || has_step(plan, &plan->columns, run)) return false;
    const Axis *last = &plan->axes[plan->rows.axes[plan->rows.rank - 1]];
    return ((uintptr_t)plan->dst | run | last->count * (size_t)last->dst) % CACHE_LINE == 0;
}

/* A block of small elements reads more rows at once than one cache set holds. */
static bool rows_collide(const Plan *plan, size_t bytes) {
    return plan->tile.size <= 2 && bytes >= 1 << 18 &&
           plan->columns.length * plan->tile.size >= CACHE_LINE &&
           collides(plan->axes[plan->rows.axes[0]].src);
}

static TileKind try_aim(Plan *plan, Aim aim) {
    choose_sides(plan, aim);
    return plan->tile.kind = classify(plan);
}

static size_t first_count(const Plan *plan, const Side *side) {
    return side->rank ? min_size(plan->axes[side->axes[0]].count, MAX_SIDE) : 1;
}

static bool choose_vector_tile(Plan *plan, size_t bytes) {
    size_t size = plan->tile.size;
    if (size > 8 || (size & (size - 1))) return false;
    /* Wide tiles read long runs, which the CPU fetches ahead. */
    TileKind kind = try_aim(plan, (Aim){2, 256 / size, MAX_SIDE / size});
    if (kind == TILE_SCATTERED) {
        /* Channels may follow one another within the first axes, though not beyond them. */
        size_t rows = first_count(plan, &plan->rows), columns = first_count(plan, &plan->columns);
        kind = try_aim(plan, (Aim){2, rows, columns});
    } else if (kind == TILE_BLOCKS && (can_stream(plan, bytes) || rows_collide(plan, bytes))) {
        /* A staged tile stays in the cache between its two copies, so it is smaller. */
        size_t side = min_size(512 / size, 256);
        kind = try_aim(plan, (Aim){2, side, side});
        plan->stream = kind == TILE_BLOCKS && can_stream(plan, bytes);
        plan->stage_input = kind == TILE_BLOCKS && rows_collide(plan, bytes);
    }
    return kind != TILE_SCATTERED;
}

static void choose_scattered_tile(Plan *plan) {
    size_t size = plan->tile.size, side = size <= 16 ? 64 : size <= 256 ? 16 : 2;
    plan->tile.kind = TILE_SCATTERED;
    choose_sides(plan, (Aim){2, side, side});
    if (size > 64) return;
    /* Long rows are best where the output's order suits the input too, or where the time would go
       on stepping from one small tile to the next. */
    if (distance(plan->axes[plan->rank - 1].src) <= distance(plan->tile.step))
        choose_sides(plan, (Aim){first_count(plan, &plan->rows), side, side});
    if (plan->rows.length < 16 || plan->rows.length * plan->columns.length < 256)
        choose_sides(plan, (Aim){256, side, side});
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
            size_t within = byte & (size - 1);
            size_t mixed = (byte - within) * ways + plane * size + within;
            size_t lane = mixed / LANE_BYTES, place = mixed % LANE_BYTES;
            if (interleave)
                plan->shuffles[lane][plane][place] = (uint8_t)byte;
            else
                plan->shuffles[plane][lane][byte] = (uint8_t)place;
        }
    }
}

void plan_tiles(const Strided *array, uint8_t *out, Plan *plan) {
    plan->src = array->data;
    plan->dst = out;
    simplify(array, plan);
    if (!plan->rank) return;
    plan->stream = plan->stage_input = false;
    if (!choose_vector_tile(plan, packed_size(array))) choose_scattered_tile(plan);

    Tile *tile = &plan->tile;
    if (tile->kind == TILE_INTERLEAVE || tile->kind == TILE_DEINTERLEAVE) fill_shuffles(plan);
    fill_offsets(plan, &plan->rows, plan->row_at);
    fill_offsets(plan, &plan->columns, plan->column_at);
    tile->row_at = plan->row_at;
    tile->column_at = plan->column_at;
    tile->even_rows = plan->rows.rank == 1;
    tile->shuffles = &plan->shuffles;
    plan->tiles = 1;
    for (int i = 0; i < plan->rank; i++) {
        Axis *axis = &plan->axes[i];
        axis->chunk = max_size(axis->chunk, 1);
        plan->tiles *= divide_up(axis->count, axis->chunk);
    }
}
