/* The inner loops, as one table for each instruction set.

   To add a set, write kernels_NAME.c and list its table in cpu.c. That file defines a few vector
   operations, and vector_transpose.h and vector_varints.h build the kernels from them.
   To add a kernel, add a member here and to every table. */
#ifndef TFCOMPAT_KERNELS_H
#define TFCOMPAT_KERNELS_H

#include "wire.h"

/* A SEPARATE function is never inlined, so that its loops have the registers to themselves.
   CONCEAL hides a pointer's origin. Otherwise the compiler works out beforehand every address
   that a loop derives from it, and keeps them all on the stack. */
#ifdef _MSC_VER
#define SEPARATE static __declspec(noinline)
#define CONCEAL(pointer) ((void)0)
#else
#define SEPARATE static __attribute__((noinline))
#define CONCEAL(pointer) __asm__ volatile("" : "+r"(pointer))
#endif

/* Instrumenting every specialized, unrolled copy of the kernels would take minutes. */
#ifndef __has_feature
#define __has_feature(name) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#undef SPECIALIZED
#undef UNROLL
#define SPECIALIZED static inline
#define UNROLL
#endif

enum { LANE_BYTES = 16, MOST_WAYS = 8 };

typedef enum {
    TILE_SCATTERED,    /* Anything: elements move one by one. */
    TILE_RUNS,         /* One column, with no `row_at`. Elements have 1, 2, 4, 8 or 16 bytes. */
    TILE_BLOCKS,       /* Rows are contiguous, and elements have 1, 2, 4 or 8 bytes. */
    TILE_DEINTERLEAVE, /* Also, rows follow one another, and have under MOST_WAYS elements. */
    TILE_INTERLEAVE,   /* Also, the columns do so instead. */
    TILE_WINDOWS,      /* Columns follow one another, and each rearranges as many adjacent bytes. */
} TileKind;

/* The last three kinds move `span` bytes at a time, as a group of lanes of which the last may
   overlap the one before. Output lane `i` is the OR over `j` of input lane `j` shuffled by
   `picks[i][j]`, where 0x80 gives zero. */
typedef struct {
    size_t span;
    ptrdiff_t start; /* Of a window, from its first row. */
    uint8_t picks[MOST_WAYS][MOST_WAYS][LANE_BYTES];
} Shuffles;

/* A piece of a transposition. Element (layer, row, column) moves
   from `src + layer_src[layer] + row_at[row] + column * step`
   to `dst + layer_dst[layer] + column_at[column] + row * size`. */
typedef struct {
    TileKind kind;
    size_t size, layers, rows, columns;
    ptrdiff_t step;
    const ptrdiff_t *layer_src, *layer_dst, *row_at, *column_at;
    ptrdiff_t row_step, column_step; /* Between a table's entries if that is constant, or 0. */
    const Shuffles *shuffles;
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
    /* Copies past the cache. The writes are unordered until `end_streaming`. Both may be NULL. */
    void (*stream_bytes)(uint8_t *to, const uint8_t *from, size_t size);
    void (*end_streaming)(void);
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
