/* The inner loops, as one table for each instruction set.

   To add a set, write kernels_NAME.c and list its table in cpu.c. That file defines a few vector
   operations, and vector_transpose.h and vector_varints.h build the kernels from them.
   To add a kernel, add a member here and to every table. */
#ifndef TFCOMPAT_KERNELS_H
#define TFCOMPAT_KERNELS_H

#include "wire.h"

enum { LANE_BYTES = 16 };

typedef enum {
    TILE_SCATTERED,    /* Anything: elements move one by one. */
    TILE_BLOCKS,       /* Rows are contiguous, and elements have 1, 2, 4 or 8 bytes. */
    TILE_DEINTERLEAVE, /* Also, rows are shorter than a lane and follow one another. */
    TILE_INTERLEAVE,   /* Also, columns are shorter than a lane and follow one another. */
} TileKind;

/* For the last two kinds: byte shuffles, such that lane `i` of a group of outputs is the OR over
   `j` of lane `j` of the inputs shuffled by [i][j]. An index of 0x80 gives zero. */
typedef uint8_t Shuffles[LANE_BYTES][LANE_BYTES][LANE_BYTES];

/* A piece of a transposition. Element (row, column) moves from
   `src + row_at[row] + column * step` to `dst + column_at[column] + row * size`. */
typedef struct {
    TileKind kind;
    size_t size, rows, columns;
    ptrdiff_t step;
    const ptrdiff_t *row_at, *column_at;
    bool even_rows; /* Whether `row_at[row]` is always `row * row_at[1]`. */
    Shuffles *shuffles;
} Tile;

/* Addresses this far apart compete for a few of the cache's sets. */
static inline bool collides(ptrdiff_t stride) { return stride % 1024 == 0; }

typedef struct {
    const char *name;
    /* Counts packed varints. Fails if one is too long or cut short. */
    bool (*count_varints)(Reader in, size_t *count);
    /* Decodes up to `most` varints that `count_varints` accepted, and returns how many. */
    size_t (*decode_varints)(Reader *in, uint64_t *out, size_t most);
    void (*move_tile)(const Tile *tile, const uint8_t *src, uint8_t *dst);
    /* Copies a tile's finished columns, each whole cache lines, past the cache. May be NULL. */
    void (*stream_columns)(const Tile *tile, const uint8_t *staged, const ptrdiff_t *staged_at,
                           uint8_t *dst);
} Kernels;

extern const Kernels portable_kernels, ssse3_kernels, avx2_kernels, neon_kernels;

/* The tables that this CPU can run, from index 0 (portable) to the best, then NULL. */
const Kernels *available_kernels(size_t index);

/* Whether the CPU has an instruction for CRC-32C. */
bool cpu_has_crc32c(void);

/* The table in use: portable, until another is chosen. */
const Kernels *kernels(void);
void use_kernels(const Kernels *table);

#endif
