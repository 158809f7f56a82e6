/* Tiles moved in vectors of 16-byte lanes. The including file defines

       Vector, LANES                  the type, and its number of lanes (1 or 2)
       NARROWER                       the table that takes the tiles too small for these vectors
       load(p), store(p, v)           a whole vector, at any alignment
       load_lanes(first, last)        each lane from its own address
       store_lanes(first, last, v)
       zip_low(a, b, size), zip_high  in each lane, alternate the elements of a's and b's halves
       shuffle(v, indices)            in each lane, pick bytes; 0x80 picks zero
       either(a, b)                   bitwise OR
       stream(p, v), end_streaming()  optional: an aligned store past the cache, and its fence */

/* Steps through `total` by `block`. The last block overlaps the one before instead of being cut. */
#define FOR_BLOCKS(at, total, block)                                                  \
    for (size_t at = 0, last_##at = (total) - (block); at <= last_##at;               \
         at = at == last_##at ? at + 1 : min_size(at + (block), last_##at))

/* Transposes the square in each lane of `n` vectors: log2(n) perfect shuffles. */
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
                            size_t size) {
    size_t n = LANE_BYTES / size;
    const uint8_t *from = src + column * size;
    const ptrdiff_t *row_at = tile.row_at + row;
    Vector vectors[LANE_BYTES];
    UNROLL
    for (size_t i = 0; i < n; i++)
        vectors[i] = load_lanes(from + row_at[i], from + row_at[i + (LANES - 1) * n]);
    transpose_lanes(vectors, n, size);
    UNROLL
    for (size_t i = 0; i < n; i++) store(dst + row * size + tile.column_at[column + i], vectors[i]);
}

/* Long rows are read from end to end, and short ones stay in the cache while the columns are
   written in order. Columns that compete for the same cache sets get whole lines at each visit. */
SPECIALIZED void move_blocks(Tile tile, const uint8_t *src, uint8_t *dst, size_t size) {
    size_t n = LANE_BYTES / size;
    bool long_rows = tile.columns * size > 2 * CACHE_LINE;
    if (long_rows && !collides(tile.column_at[1])) {
        FOR_BLOCKS(row, tile.rows, LANES * n)
            FOR_BLOCKS(column, tile.columns, n) move_block(tile, src, dst, row, column, size);
        return;
    }
    size_t band = tile.rows;
    if (long_rows && collides(tile.row_at[1])) band = min_size(band, CACHE_LINE / size);
    FOR_BLOCKS(top, tile.rows, band)
        FOR_BLOCKS(column, tile.columns, n)
            FOR_BLOCKS(row, band, LANES * n) move_block(tile, src, dst, top + row, column, size);
}

/* Moves between `ways` planes and their elements taken in turn, in either direction. */
SPECIALIZED void move_shuffled(Tile tile, const uint8_t *src, uint8_t *dst, size_t ways,
                               bool interleave) {
    size_t plane_size = (interleave ? tile.columns : tile.rows) * tile.size;
    size_t last_lane = (LANES - 1) * ways * LANE_BYTES;
    ptrdiff_t plane_at[LANE_BYTES];
    Vector indices[LANE_BYTES * LANE_BYTES];
    for (size_t i = 0; i < ways; i++) {
        plane_at[i] = interleave ? tile.row_at[i] : tile.column_at[i];
        for (size_t j = 0; j < ways; j++)
            indices[i * ways + j] = load_lanes((*tile.shuffles)[i][j], (*tile.shuffles)[i][j]);
    }
    FOR_BLOCKS(at, plane_size, sizeof(Vector)) {
        Vector in[LANE_BYTES];
        for (size_t j = 0; j < ways; j++) {
            const uint8_t *from = src + (interleave ? at : at * ways + j * LANE_BYTES);
            in[j] = interleave ? load(from + plane_at[j]) : load_lanes(from, from + last_lane);
        }
        for (size_t i = 0; i < ways; i++) {
            Vector out = shuffle(in[0], indices[i * ways]);
            for (size_t j = 1; j < ways; j++)
                out = either(out, shuffle(in[j], indices[i * ways + j]));
            uint8_t *to = dst + (interleave ? at * ways + i * LANE_BYTES : at);
            if (interleave)
                store_lanes(to, to + last_lane, out);
            else
                store(to + plane_at[i], out);
        }
    }
}

SPECIALIZED void move_channels(const Tile *tile, const uint8_t *src, uint8_t *dst,
                               bool interleave) {
    size_t ways = interleave ? tile->rows : tile->columns;
    switch (ways) {
    case 2: move_shuffled(*tile, src, dst, 2, interleave); break;
    case 3: move_shuffled(*tile, src, dst, 3, interleave); break;
    case 4: move_shuffled(*tile, src, dst, 4, interleave); break;
    default: move_shuffled(*tile, src, dst, ways, interleave);
    }
}

static void move_tile(const Tile *tile, const uint8_t *src, uint8_t *dst) {
    size_t row_size = tile->columns * tile->size, column_size = tile->rows * tile->size;
    if (tile->kind == TILE_BLOCKS && column_size >= sizeof(Vector) && row_size >= LANE_BYTES) {
        switch (tile->size) {
        case 1: move_blocks(*tile, src, dst, 1); break;
        case 2: move_blocks(*tile, src, dst, 2); break;
        case 4: move_blocks(*tile, src, dst, 4); break;
        default: move_blocks(*tile, src, dst, 8);
        }
    } else if (tile->kind == TILE_DEINTERLEAVE && column_size >= sizeof(Vector)) {
        move_channels(tile, src, dst, false);
    } else if (tile->kind == TILE_INTERLEAVE && row_size >= sizeof(Vector)) {
        move_channels(tile, src, dst, true);
    } else {
        NARROWER.move_tile(tile, src, dst);
    }
}

#ifdef stream
static void stream_columns(const Tile *tile, const uint8_t *staged, const ptrdiff_t *staged_at,
                           uint8_t *dst) {
    size_t column_size = tile->rows * tile->size;
    for (size_t column = 0; column < tile->columns; column++) {
        const uint8_t *from = staged + staged_at[column];
        uint8_t *to = dst + tile->column_at[column];
        for (size_t i = 0; i < column_size; i += sizeof(Vector)) stream(to + i, load(from + i));
    }
    end_streaming();
}
#endif
