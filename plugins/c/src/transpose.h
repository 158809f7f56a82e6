/* Packs a strided array in C order. With its axes permuted first, that is a transposition. */
#ifndef TFCOMPAT_TRANSPOSE_H
#define TFCOMPAT_TRANSPOSE_H

#include "base.h"

typedef struct {
    const uint8_t *data; /* At any alignment. */
    size_t size;         /* Of an element, in bytes. */
    int rank;
    ptrdiff_t dims[MAX_RANK], strides[MAX_RANK]; /* Strides are in bytes, and of any sign. */
} Strided;

/* The bytes that `pack` writes. */
size_t packed_size(const Strided *array);

void pack(const Strided *array, uint8_t *out);

#endif
