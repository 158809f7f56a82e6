/* The offsets and byte shuffles that all the tiles of a plan share. */
#include "tiling.h"

typedef enum { INPUT, OUTPUT } Direction;

/* Returns the step between the offsets if the side is one axis, or else 0. */
static ptrdiff_t fill_offsets(const Plan *plan, const Side *side, Direction in,
                              ptrdiff_t *offsets) {
    size_t filled = 1;
    offsets[0] = 0;
    for (int i = 0; i < side->rank; i++) {
        const Axis *axis = &plan->axes[side->axes[i]];
        size_t total = filled * axis->chunk;
        for (ptrdiff_t by = in == INPUT ? axis->src : axis->dst; filled < total; by *= 2) {
            size_t more = min_size(filled, total - filled);
            for (size_t j = 0; j < more; j++) offsets[filled + j] = offsets[j] + by;
            filled += more;
        }
    }
    return side->rank == 1 && filled > 1 ? offsets[1] : 0;
}

/* Has byte `to` of a group's output come from byte `from` of its input. */
static void pick(Shuffles *shuffles, size_t to, size_t from) {
    size_t last = divide_up(shuffles->span, LANE_BYTES) - 1, last_at = shuffles->span - LANE_BYTES;
    size_t lane = from >= last_at ? last : from / LANE_BYTES;
    uint8_t place = (uint8_t)(from >= last_at ? from - last_at : from % LANE_BYTES);
    if (to >= last_at) shuffles->picks[last][lane][to - last_at] = place;
    if (to / LANE_BYTES < last) shuffles->picks[to / LANE_BYTES][lane][to % LANE_BYTES] = place;
}

/* A group is a small tile: a lane of each plane, or the fewest windows that fill a lane. */
static void fill_shuffles(Plan *plan) {
    Shuffles *shuffles = &plan->shuffles;
    bool windows = plan->tile.kind == TILE_WINDOWS;
    size_t size = plan->tile.size, rows = plan->rows.length, columns = plan->columns.length;
    if (windows) columns = divide_up(LANE_BYTES, rows * size);
    else if (plan->tile.kind == TILE_INTERLEAVE) columns = LANE_BYTES / size;
    else rows = LANE_BYTES / size;
    shuffles->span = rows * columns * size;
    shuffles->start = 0;
    for (size_t row = 0; windows && row < rows; row++)
        if (plan->row_at[row] < shuffles->start) shuffles->start = plan->row_at[row];
    memset(shuffles->picks, 0x80, divide_up(shuffles->span, LANE_BYTES) * sizeof *shuffles->picks);
    for (size_t column = 0, to = 0; column < columns; column++) {
        for (size_t row = 0; row < rows; row++) {
            size_t from = (row * columns + column) * size;
            if (windows)
                from = column * rows * size + (size_t)(plan->row_at[row] - shuffles->start);
            for (size_t byte = 0; byte < size; byte++) pick(shuffles, to++, from + byte);
        }
    }
}

void fill_tables(Plan *plan) {
    Tile *tile = &plan->tile;
    tile->row_step = tile->kind == TILE_RUNS ? plan->axes[plan->rank - 1].src
                                             : fill_offsets(plan, &plan->rows, INPUT, plan->row_at);
    tile->column_step = fill_offsets(plan, &plan->columns, OUTPUT, plan->column_at);
    fill_offsets(plan, &plan->layers, INPUT, plan->layer_src);
    fill_offsets(plan, &plan->layers, OUTPUT, plan->layer_dst);
    if (tile->kind >= TILE_DEINTERLEAVE) fill_shuffles(plan);
    tile->row_at = plan->row_at;
    tile->column_at = plan->column_at;
    tile->layer_src = plan->layer_src;
    tile->layer_dst = plan->layer_dst;
    tile->shuffles = &plan->shuffles;
}
