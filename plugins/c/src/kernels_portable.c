/* The kernels in plain C. They also take the tiles that do not suit vectors. */
#include "kernels.h"

static inline uint64_t high_bits(const uint8_t *bytes) {
    uint64_t bits = 0;
    for (int i = 0; i < 64; i += 8) /* The product gathers a word's top bits in its top byte. */
        bits |= (load64(bytes + i) & 0x8080808080808080) * 0x0002040810204081 >> 56 << i;
    return bits;
}

#include "vector_varints.h"

/* Copies from `piece` to 2 * `piece` bytes as two pieces that may overlap; any size if 0. */
SPECIALIZED void move_element(uint8_t *to, const uint8_t *from, size_t size, size_t piece) {
    memcpy(to, from, piece ? piece : size);
    if (piece && size != piece) memcpy(to + size - piece, from + size - piece, piece);
}

SPECIALIZED void move_run(uint8_t *restrict to, const uint8_t *restrict from, ptrdiff_t step,
                          size_t count, size_t size, size_t piece) {
    UNROLL_4
    for (size_t i = 0; i < count; i++)
        move_element(to + i * size, from + (ptrdiff_t)i * step, size, piece);
}

SPECIALIZED void move_elements(Tile tile, const uint8_t *src, uint8_t *dst, size_t size,
                               size_t piece) {
    ptrdiff_t row_step = tile.even_rows ? tile.row_at[1] : 0, unit = (ptrdiff_t)size;
    bool vectorizes = size == piece && size <= 8;
    for (size_t column = 0; column < tile.columns; column++) {
        const uint8_t *from = src + (ptrdiff_t)column * tile.step;
        uint8_t *to = dst + tile.column_at[column];
        if (!tile.even_rows) {
            UNROLL_4
            for (size_t row = 0; row < tile.rows; row++)
                move_element(to + row * size, from + tile.row_at[row], size, piece);
        } else if (vectorizes && row_step == 0) { /* Broadcast, reversed, or every other one. */
            move_run(to, from, 0, tile.rows, size, piece);
        } else if (vectorizes && row_step == -unit) {
            move_run(to, from, -unit, tile.rows, size, piece);
        } else if (vectorizes && row_step == 2 * unit) {
            move_run(to, from, 2 * unit, tile.rows, size, piece);
        } else {
            move_run(to, from, row_step, tile.rows, size, piece);
        }
    }
}

static void move_tile(const Tile *tile, const uint8_t *src, uint8_t *dst) {
    size_t size = tile->size;
    if (size == 1) move_elements(*tile, src, dst, 1, 1);
    else if (size == 2) move_elements(*tile, src, dst, 2, 2);
    else if (size == 3) move_elements(*tile, src, dst, 3, 2);
    else if (size == 4) move_elements(*tile, src, dst, 4, 4);
    else if (size < 8) move_elements(*tile, src, dst, size, 4);
    else if (size == 8) move_elements(*tile, src, dst, 8, 8);
    else if (size < 16) move_elements(*tile, src, dst, size, 8);
    else if (size == 16) move_elements(*tile, src, dst, 16, 16);
    else if (size <= 32) move_elements(*tile, src, dst, size, 16);
    else if (size <= 64) move_elements(*tile, src, dst, size, 32);
    else move_elements(*tile, src, dst, size, 0);
}

const Kernels portable_kernels = {"portable", count_varints, decode_varints, move_tile, NULL};
