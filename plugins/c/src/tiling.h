/* Cuts any permutation into 2-D tiles.

   A tile's rows run over the axes that are innermost in the output, and its columns over those
   innermost in the input, so that both arrays are touched in runs. Each side may span several
   short axes, through a table of offsets. Only a side's outermost axis is cut into chunks, so all
   tiles share the same tables. A small tile is repeated along further axes, in layers. */
#ifndef TFCOMPAT_TILING_H
#define TFCOMPAT_TILING_H

#include "kernels.h"
#include "transpose.h"

enum { MAX_SIDE = 1024, MAX_LAYERS = 256 };

typedef struct {
    size_t count;
    ptrdiff_t src, dst; /* Strides. */
    size_t chunk;       /* How much of the axis one tile covers; 0 while it belongs to no side. */
} Axis;

/* The layers, the rows or the columns of a tile. */
typedef struct {
    int axes[MAX_RANK], rank; /* From the innermost. */
    size_t inner;             /* The product of all but the last, which are covered whole. */
    size_t length;
} Side;

typedef struct {
    const uint8_t *src;
    uint8_t *dst;
    size_t bytes;
    int rank; /* 0 for a plain copy, and then the members below are not set. */
    Axis axes[MAX_RANK];
    size_t tiles;
    Side layers, rows, columns;
    Tile tile;        /* All but its three lengths. */
    bool stage_input; /* Whether to copy each tile's rows together, to move them in blocks. */
    bool stream;      /* Whether to write the output past the cache. */
    ptrdiff_t row_at[MAX_SIDE], column_at[MAX_SIDE], layer_src[MAX_LAYERS], layer_dst[MAX_LAYERS];
    Shuffles shuffles;
} Plan;

/* `array` must have elements. */
void plan_tiles(const Strided *array, uint8_t *out, Plan *plan);

/* From tiling_tables.c: completes the tile of a plan whose sides are chosen. */
void fill_tables(Plan *plan);

#endif
