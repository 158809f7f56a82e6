/* Tiles moved element by element, in plain C that each instruction set compiles for itself.
   The including file defines

       LANES                         how many times 16 bytes one instruction can copy
       move_piece(to, from, size)    a `memcpy` of a constant size */

/* From here on, the C library copies an element faster than a loop of pieces does. */
enum { HUGE_ELEMENT = 1024 };

/* Copies `size` bytes as one or two pieces, or more if they are cache lines. The last overlaps. */
SPECIALIZED void move_element(uint8_t *to, const uint8_t *from, size_t size, size_t piece) {
    if (piece == HUGE_ELEMENT) {
        memcpy(to, from, size);
        return;
    }
    move_piece(to, from, piece);
    for (size_t at = piece; piece == CACHE_LINE && at + piece < size; at += piece)
        move_piece(to + at, from + at, piece);
    if (size != piece) move_piece(to + size - piece, from + size - piece, piece);
}

/* Copies `size` bytes from each of the rows `begin` to `end` of a column. */
SPECIALIZED void move_column(Tile tile, const uint8_t *from, uint8_t *to, size_t begin, size_t end,
                             size_t size, size_t piece) {
    if (tile.row_step) {
        UNROLL_4
        for (size_t row = begin; row < end; row++)
            move_element(to + row * tile.size, from + (ptrdiff_t)row * tile.row_step, size, piece);
    } else {
        UNROLL_4
        for (size_t row = begin; row < end; row++)
            move_element(to + row * tile.size, from + tile.row_at[row], size, piece);
    }
}

SPECIALIZED void move_columns(Tile tile, const uint8_t *src, uint8_t *dst, size_t size,
                              size_t piece) {
    tile.size = size; /* Now a constant, if `size` is. */
    /* One piece that spills into the next element beats two, where both arrays have a next. */
    bool may_spill = size != piece && piece < LANE_BYTES;
    bool spills = may_spill && tile.step == (ptrdiff_t)size;
    /* In a mirrored row, that next one is the element before. */
    size_t first = may_spill && tile.row_step == -(ptrdiff_t)size && tile.rows > 1;
    for (size_t layer = 0; layer < tile.layers; layer++) {
        const uint8_t *from = src + tile.layer_src[layer];
        uint8_t *corner = dst + tile.layer_dst[layer];
        for (size_t column = 0; column < tile.columns; column++, from += tile.step) {
            uint8_t *to = corner + tile.column_at[column];
            size_t spilled = first || (spills && column + 1 < tile.columns) ? tile.rows - 1 : 0;
            if (first) move_element(to, from, size, piece);
            move_column(tile, from, to, first, spilled, 2 * piece, 2 * piece);
            move_column(tile, from, to, spilled, tile.rows, size, piece);
        }
    }
}

/* Takes a tile of any kind but TILE_RUNS. */
SEPARATE void move_scattered(const Tile *tile, const uint8_t *src, uint8_t *dst) {
    size_t size = tile->size;
    if (size == 1) move_columns(*tile, src, dst, 1, 1);
    else if (size == 2) move_columns(*tile, src, dst, 2, 2);
    else if (size == 3) move_columns(*tile, src, dst, 3, 2);
    else if (size == 4) move_columns(*tile, src, dst, 4, 4);
    else if (size < 8) move_columns(*tile, src, dst, size, 4);
    else if (size == 8) move_columns(*tile, src, dst, 8, 8);
    else if (size < 16) move_columns(*tile, src, dst, size, 8);
    else if (size == 16) move_columns(*tile, src, dst, 16, 16);
    else if (size < 32) move_columns(*tile, src, dst, size, 16);
    else if (size < CACHE_LINE) move_columns(*tile, src, dst, size, 32);
    else if (size < HUGE_ELEMENT) move_columns(*tile, src, dst, size, CACHE_LINE);
    else move_columns(*tile, src, dst, size, HUGE_ELEMENT);
}

/* Compilers vectorize this when `step` is a small constant. */
SPECIALIZED void gather(uint8_t *restrict to, const uint8_t *restrict from, ptrdiff_t step,
                        size_t count, size_t size) {
    for (size_t i = 0; i < count; i++) memcpy(to + i * size, from + (ptrdiff_t)i * step, size);
}

SPECIALIZED void gather_runs(Tile tile, const uint8_t *src, uint8_t *dst, ptrdiff_t step,
                             size_t size) {
    for (size_t layer = 0; layer < tile.layers; layer++)
        gather(dst + tile.layer_dst[layer], src + tile.layer_src[layer], step, tile.rows, size);
}

SPECIALIZED void fill_runs(Tile tile, const uint8_t *src, uint8_t *dst, size_t size) {
    for (size_t layer = 0; layer < tile.layers; layer++) {
        uint8_t pattern[LANES * LANE_BYTES], *to = dst + tile.layer_dst[layer];
        uint8_t *last = to + tile.rows * size - sizeof pattern;
        gather(pattern, src + tile.layer_src[layer], 0, sizeof pattern / size, size);
        move_piece(to, pattern, sizeof pattern);
        to += (0 - (uintptr_t)to) % sizeof pattern / size * size; /* To align the stores. */
        UNROLL_4
        for (; to < last; to += sizeof pattern) move_piece(to, pattern, sizeof pattern);
        move_piece(last, pattern, sizeof pattern);
    }
}

SPECIALIZED void move_runs_of(const Tile *tile, const uint8_t *src, uint8_t *dst, size_t size) {
    ptrdiff_t step = tile->row_step, unit = (ptrdiff_t)size;
    bool narrow = size < 8;
    if (step == 0 && tile->rows * size >= LANES * LANE_BYTES) fill_runs(*tile, src, dst, size);
    else if (narrow && step == -unit) gather_runs(*tile, src, dst, -unit, size);
    else if (narrow && step == 2 * unit) gather_runs(*tile, src, dst, 2 * unit, size);
    else if (narrow && step == 3 * unit) gather_runs(*tile, src, dst, 3 * unit, size);
    else if (narrow && step == 4 * unit) gather_runs(*tile, src, dst, 4 * unit, size);
    else gather_runs(*tile, src, dst, step, size);
}

SEPARATE void move_runs(const Tile *tile, const uint8_t *src, uint8_t *dst) {
    switch (tile->size) {
    case 1: move_runs_of(tile, src, dst, 1); break;
    case 2: move_runs_of(tile, src, dst, 2); break;
    case 4: move_runs_of(tile, src, dst, 4); break;
    case 8: move_runs_of(tile, src, dst, 8); break;
    default: move_runs_of(tile, src, dst, 16);
    }
}
