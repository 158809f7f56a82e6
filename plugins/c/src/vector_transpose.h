/* Tiles moved in vectors of 16-byte lanes. The including file defines

       Vector, LANES                  the type, and its number of lanes (1 or 2)
       NARROWER                       with two lanes: the table for the tiles too small for them
       from_word(word)                with one lane: a vector that starts with these 64 bits
       load(p), store(p, v)           a whole vector, at any alignment
       load_lanes(first, last)        each lane from its own address
       store_lanes(first, last, v)
       zip_low(a, b, size), zip_high  in each lane, alternate the elements of a's and b's halves
       shuffle(v, indices)            in each lane, pick bytes; 0x80 picks zero
       either(a, b)                   bitwise OR
       stream(p, v)                   optional: an aligned store past the cache */

/* Compilers tend to split a wide `memcpy`. */
SPECIALIZED void move_piece(uint8_t *to, const uint8_t *from, size_t size) {
    if (size < sizeof(Vector)) memcpy(to, from, size);
    for (size_t at = 0; at + sizeof(Vector) <= size; at += sizeof(Vector))
        store(to + at, load(from + at));
}

#include "plain_moves.h"

/* Steps through `total` by `block`. The last block overlaps the one before instead of being cut. */
#define FOR_BLOCKS(at, total, block)                        \
    for (size_t at = 0, next_##at = 0; next_##at < (total); \
         next_##at += (block), at = min_size(next_##at, (total) - (block)))

/* What each lane of a few vectors transposes. The sides are powers of two, up to a lane long. */
typedef struct {
    size_t size, rows, columns;
    bool even; /* Whether to use the tile's two steps, which are faster than its tables. */
} Block;

SPECIALIZED Vector load_rows(const uint8_t *first, const uint8_t *last, Block block) {
#if LANES == 1
    if (block.columns * block.size < LANE_BYTES) {
        uint64_t word = 0;
        memcpy(&word, first, block.columns * block.size);
        return from_word(word);
    }
#else
    (void)block;
#endif
    return load_lanes(first, last);
}

/* After log2(n) perfect shuffles, `n` vectors of rows hold the columns one after another. */
SPECIALIZED void transpose_lanes(Vector *vectors, size_t n, size_t size) {
    size_t rounds = n == 16 ? 4 : n == 8 ? 3 : n / 2;
    UNROLL
    for (size_t round = 0; round < rounds; round++) {
        Vector zipped[LANE_BYTES];
        UNROLL
        for (size_t i = 0; i < n / 2; i++) {
            zipped[2 * i] = zip_low(vectors[i], vectors[i + n / 2], size);
            zipped[2 * i + 1] = zip_high(vectors[i], vectors[i + n / 2], size);
        }
        UNROLL
        for (size_t i = 0; i < n; i++) vectors[i] = zipped[i];
    }
}

SPECIALIZED void move_block(Tile tile, const uint8_t *src, uint8_t *dst, size_t row, size_t column,
                            Block block) {
    const ptrdiff_t *row_at = tile.row_at + row, *column_at = tile.column_at + column;
    src += column * block.size;
    dst += row * block.size;
    if (block.even) {
        src += (ptrdiff_t)row * tile.row_step;
        dst += (ptrdiff_t)column * tile.column_step;
    } else {
        CONCEAL(row_at);
        CONCEAL(column_at);
    }
    size_t n = block.rows, last_lane = (LANES - 1) * n;
    Vector vectors[LANE_BYTES];
    UNROLL
    for (size_t i = 0; i < n; i++) {
        CONCEAL(src);
        vectors[i] = block.even ? load_rows(src, src + (ptrdiff_t)last_lane * tile.row_step, block)
                                : load_rows(src + row_at[i], src + row_at[i + last_lane], block);
        if (block.even) src += tile.row_step;
    }
    transpose_lanes(vectors, n, block.size);
    size_t column_size = LANES * n * block.size, per_vector = sizeof(Vector) / column_size;
    UNROLL
    for (size_t i = 0; i < block.columns; i++) {
        CONCEAL(dst);
        Vector v = vectors[i / per_vector];
        uint8_t *to = block.even ? dst : dst + column_at[i];
        if (per_vector == 1)
            store(to, v);
        else
            memcpy(to, (uint8_t *)&v + i % per_vector * column_size, column_size);
        if (block.even) dst += tile.column_step;
    }
}

/* Long rows are read from end to end. Short ones, and a few rows of the smallest blocks, stay in
   the cache while the columns are written in order. Columns that compete for the same cache sets
   get whole lines at each visit. */
SPECIALIZED void move_squares(Tile tile, const uint8_t *src, uint8_t *dst, size_t size, bool even) {
    size_t n = LANE_BYTES / size, band = tile.rows;
    Block block = {size, n, n, even};
    bool stay = tile.columns * size <= CACHE_LINE / 2 || (size == 8 && tile.rows < 32);
    bool by_rows = !stay && !collides(tile.column_at[1]);
    if (tile.columns * size > CACHE_LINE && collides(tile.row_at[1]))
        band = min_size(band, CACHE_LINE / size);
    for (size_t layer = 0; layer < tile.layers; layer++) {
        const uint8_t *from = src + tile.layer_src[layer];
        uint8_t *to = dst + tile.layer_dst[layer];
        if (by_rows) {
            FOR_BLOCKS(row, tile.rows, LANES * n)
                FOR_BLOCKS(column, tile.columns, n) move_block(tile, from, to, row, column, block);
            continue;
        }
        FOR_BLOCKS(top, tile.rows, band)
            FOR_BLOCKS(column, tile.columns, n)
                FOR_BLOCKS(row, band, LANES * n)
                    move_block(tile, from, to, top + row, column, block);
    }
}

#if LANES == 1
/* Where a side is shorter than a lane, the loop over the layers tends to be the longest. */
SPECIALIZED void move_narrow(Tile tile, const uint8_t *src, uint8_t *dst, size_t size, size_t rows,
                             size_t columns) {
    Block block = {size, rows, columns, false};
    FOR_BLOCKS(row, tile.rows, rows)
        FOR_BLOCKS(column, tile.columns, columns)
            for (size_t layer = 0; layer < tile.layers; layer++)
                move_block(tile, src + tile.layer_src[layer], dst + tile.layer_dst[layer], row,
                           column, block);
}

/* These two take the longest sides that fit. */
SPECIALIZED void move_narrow_rows(Tile tile, const uint8_t *src, uint8_t *dst, size_t size,
                                  size_t rows) {
    if (size == 1 && tile.columns >= 16) move_narrow(tile, src, dst, size, rows, 16);
    else if (size <= 2 && tile.columns >= 8) move_narrow(tile, src, dst, size, rows, 8);
    else if (tile.columns >= 4) move_narrow(tile, src, dst, size, rows, 4);
    else move_narrow(tile, src, dst, size, rows, 2);
}

SPECIALIZED void move_narrow_blocks(const Tile *tile, const uint8_t *src, uint8_t *dst,
                                    size_t size) {
    if (size == 8 || tile->rows < 2 || tile->columns < 2) move_scattered(tile, src, dst);
    else if (size == 1 && tile->rows >= 16) move_narrow_rows(*tile, src, dst, size, 16);
    else if (size <= 2 && tile->rows >= 8) move_narrow_rows(*tile, src, dst, size, 8);
    else if (tile->rows >= 4) move_narrow_rows(*tile, src, dst, size, 4);
    else move_narrow_rows(*tile, src, dst, size, 2);
}
#endif

SPECIALIZED void move_blocks_of(const Tile *tile, const uint8_t *src, uint8_t *dst, size_t size) {
    if (tile->rows * size >= sizeof(Vector) && tile->columns * size >= LANE_BYTES) {
        if (tile->row_step && tile->column_step)
            move_squares(*tile, src, dst, size, true);
        else
            move_squares(*tile, src, dst, size, false);
        return;
    }
#if LANES == 1
    move_narrow_blocks(tile, src, dst, size);
#else
    NARROWER.move_tile(tile, src, dst);
#endif
}

SEPARATE void move_blocks(const Tile *tile, const uint8_t *src, uint8_t *dst) {
    switch (tile->size) {
    case 1: move_blocks_of(tile, src, dst, 1); break;
    case 2: move_blocks_of(tile, src, dst, 2); break;
    case 4: move_blocks_of(tile, src, dst, 4); break;
    default: move_blocks_of(tile, src, dst, 8);
    }
}

/* Counts in units: a window, or a byte of each plane. The vectors' lanes each take a group. */
SPECIALIZED void shuffle_groups(Tile tile, const uint8_t *src, uint8_t *dst, TileKind kind,
                                size_t ways) {
    bool from_planes = kind == TILE_INTERLEAVE, to_planes = kind == TILE_DEINTERLEAVE;
    bool windows = kind == TILE_WINDOWS;
    size_t unit = windows ? tile.rows * tile.size : ways;
    ptrdiff_t step = windows ? tile.step : from_planes ? 1 : (ptrdiff_t)ways;
    size_t units = tile.rows * tile.columns * tile.size / unit;
    size_t group = windows ? tile.shuffles->span / unit : LANE_BYTES, span = group * unit;
    ptrdiff_t in_at[MOST_WAYS], out_at[MOST_WAYS];
    Vector picks[MOST_WAYS][MOST_WAYS];
    UNROLL
    for (size_t i = 0; i < ways; i++) {
        ptrdiff_t lane_at = (ptrdiff_t)(i + 1 < ways ? i * LANE_BYTES : span - LANE_BYTES);
        in_at[i] = from_planes ? tile.row_at[i] : lane_at;
        out_at[i] = to_planes ? tile.column_at[i] : lane_at;
        for (size_t j = 0; j < ways; j++)
            picks[i][j] = load_lanes(tile.shuffles->picks[i][j], tile.shuffles->picks[i][j]);
    }
    src += tile.shuffles->start;
    for (size_t layer = 0; layer < tile.layers; layer++) {
        const uint8_t *layer_in = src + tile.layer_src[layer];
        uint8_t *layer_out = dst + tile.layer_dst[layer];
        FOR_BLOCKS(at, units, LANES * group) {
            Vector in[MOST_WAYS];
            UNROLL
            for (size_t j = 0; j < ways; j++) {
                const uint8_t *from = layer_in + (ptrdiff_t)at * step + in_at[j];
                in[j] = from_planes
                            ? load(from)
                            : load_lanes(from, from + (ptrdiff_t)((LANES - 1) * group) * step);
            }
            UNROLL
            for (size_t i = 0; i < ways; i++) {
                Vector out = shuffle(in[0], picks[i][0]);
                UNROLL
                for (size_t j = 1; j < ways; j++) out = either(out, shuffle(in[j], picks[i][j]));
                uint8_t *to = layer_out + at * (to_planes ? 1 : unit) + out_at[i];
                if (to_planes)
                    store(to, out);
                else
                    store_lanes(to, to + (LANES - 1) * span, out);
            }
        }
    }
}

SPECIALIZED void shuffle_kind(const Tile *tile, const uint8_t *src, uint8_t *dst, TileKind kind) {
    switch (divide_up(tile->shuffles->span, LANE_BYTES)) {
    case 1: shuffle_groups(*tile, src, dst, kind, 1); break;
    case 2: shuffle_groups(*tile, src, dst, kind, 2); break;
    case 3: shuffle_groups(*tile, src, dst, kind, 3); break;
    case 4: shuffle_groups(*tile, src, dst, kind, 4); break;
    case 5: shuffle_groups(*tile, src, dst, kind, 5); break;
    case 6: shuffle_groups(*tile, src, dst, kind, 6); break;
    case 7: shuffle_groups(*tile, src, dst, kind, 7); break;
    default: shuffle_groups(*tile, src, dst, kind, MOST_WAYS);
    }
}

SEPARATE void move_shuffled(const Tile *tile, const uint8_t *src, uint8_t *dst) {
    if (tile->rows * tile->columns * tile->size < LANES * tile->shuffles->span)
        move_scattered(tile, src, dst);
    else if (tile->kind == TILE_DEINTERLEAVE) shuffle_kind(tile, src, dst, TILE_DEINTERLEAVE);
    else if (tile->kind == TILE_INTERLEAVE) shuffle_kind(tile, src, dst, TILE_INTERLEAVE);
    else shuffle_kind(tile, src, dst, TILE_WINDOWS);
}

static void move_tile(const Tile *tile, const uint8_t *src, uint8_t *dst) {
    switch (tile->kind) {
    case TILE_SCATTERED: move_scattered(tile, src, dst); break;
    case TILE_RUNS: move_runs(tile, src, dst); break;
    case TILE_BLOCKS: move_blocks(tile, src, dst); break;
    default: move_shuffled(tile, src, dst);
    }
}

#ifdef stream
static void stream_bytes(uint8_t *to, const uint8_t *from, size_t size) {
    size_t at = min_size((0 - (uintptr_t)to) % CACHE_LINE, size);
    if (at) memcpy(to, from, at);
    for (; size - at >= CACHE_LINE; at += CACHE_LINE)
        for (size_t i = 0; i < CACHE_LINE; i += sizeof(Vector))
            stream(to + at + i, load(from + at + i));
    if (at < size) memcpy(to + at, from + at, size - at);
}
#endif
