/* The kernels in plain C. */
#include "kernels.h"

static inline uint64_t high_bits(const uint8_t *bytes) {
    uint64_t bits = 0;
    for (int i = 0; i < 64; i += 8) /* The product gathers a word's top bits in its top byte. */
        bits |= (load64(bytes + i) & 0x8080808080808080) * 0x0002040810204081 >> 56 << i;
    return bits;
}

#include "vector_varints.h"

#define LANES 1
#define move_piece memcpy
#include "plain_moves.h"

static void move_tile(const Tile *tile, const uint8_t *src, uint8_t *dst) {
    (tile->kind == TILE_RUNS ? move_runs : move_scattered)(tile, src, dst);
}

const Kernels portable_kernels = {
    "portable", count_varints, decode_varints, move_tile, NULL, NULL,
};
